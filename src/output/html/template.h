/* The page around its JSON. embed.sh makes these from the files in page/; each ends with a NUL. */
#ifndef PPAML_OUTPUT_HTML_TEMPLATE_H
#define PPAML_OUTPUT_HTML_TEMPLATE_H

extern const unsigned char ppaml_page_before_data[], ppaml_page_after_data[];

#endif
