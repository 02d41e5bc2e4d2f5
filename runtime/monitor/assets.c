#include "runtime/monitor/assets.h"

#define EMBED(symbol, file)                                                                             \
    __asm__(".pushsection .rodata." #symbol ",\"a\"\n.globl " #symbol "\n.hidden " #symbol "\n" #symbol \
            ":\n.incbin \"" PAGE_FOLDER file "\"\n.byte 0\n.popsection")

EMBED(df_page_html, "status.html");
EMBED(df_page_css, "status.css");
EMBED(df_page_js, "status.js");
