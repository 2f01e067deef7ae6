"""A book whose id, title and text all look like markup, paths or formulas."""

SCRIPT = "<script>document.title = 'run'</script><img src=x onerror=\"document.title = 'run'\">"
HEBREW = "המעבורת חצתה את הנהר בכל בוקר, והאנשים חיכו לה על הגדה."
ODD_BOOK = {
    "barcode_src": '../odd/"&id=#1',
    "title_src": f"=1+1 {SCRIPT}",
    "language_gen": "eng",
    "text_by_page_src": [f"The clerk wrote {SCRIPT} in the regiſter of the tolls.\n\n{HEBREW}"],
}
