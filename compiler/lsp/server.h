/* The language server. It keeps only the editor's texts and the findings last sent; each question is answered by a
 * process of its own, from a fresh check. */
#pragma once

/* Serves standard input and output until the editor says `exit` or goes away. Returns the exit status. */
int lsp_serve(void);
