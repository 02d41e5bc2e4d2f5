/* The files in page/, which are built into every job. */
#pragma once

extern const char df_page_html[], df_page_css[], df_page_js[];
