"""A small sound file of each format, with most of what its reader looks at."""

SENTENCE = "Le père était déjà à la fenêtre, près du château, où il guettait l’arrivée du bateau."
PROLOG = '<?xml version="1.0" encoding="UTF-8"?>\n'
_BOX = 'HPOS="10" VPOS="10" WIDTH="200" HEIGHT="20"'
_OUTLINE = '<Coords points="0,0 90,5"/>'

TEXT = f'<pb n="1"/>\n{SENTENCE}\nThe har-\nbour.\n\n\f<pb>2</pb>\nOverleaf.\n'
ALTO = f"""{PROLOG}<alto xmlns="urn:alto"><Description><MeasurementUnit>pixel</MeasurementUnit></Description>
<Tags><LayoutTag ID="t" LABEL="heading"/></Tags><ReadingOrder><ElementRef REF="b"/></ReadingOrder>
<Layout><Page WIDTH="254" HEIGHT="508" PRINTED_IMG_NR="7"><ComposedBlock TYPE="table"><TextBlock ID="b" TAGREFS="t">
<TextLine {_BOX}><String {_BOX} WC="0.5" CONTENT="{SENTENCE}"/><HYP CONTENT="-"/></TextLine><TextLine {_BOX}/>
</TextBlock></ComposedBlock><Illustration {_BOX}/><GraphicalElement {_BOX}/></Page></Layout></alto>
"""
PAGE_XML = f"""{PROLOG}<PcGts><Page imageWidth="99" imageHeight="99"><ReadingOrder><OrderedGroup>
<RegionRefIndexed index="0" regionRef="r"/></OrderedGroup></ReadingOrder><TextRegion id="r">{_OUTLINE}
<TextLine>{_OUTLINE}<Word>{_OUTLINE}<TextEquiv conf="1"><Unicode>Le</Unicode></TextEquiv></Word>
<TextEquiv index="1"><Unicode>{SENTENCE}</Unicode></TextEquiv></TextLine></TextRegion>
<TableRegion><TableCell/></TableRegion><SeparatorRegion>{_OUTLINE}</SeparatorRegion></Page></PcGts>
"""
HOCR = f"""<html><head><meta name="DC.language" content="fre"/></head>
<body><div class="ocr_page" title="bbox 0 0 50 60"><p class="ocr_par"><span class="ocr_line" title="bbox 1 2 3 4">
<span class="ocrx_word"><em>{SENTENCE}</em></span></span></p></div></body></html>
"""
DJVU = f"""{PROLOG}<DjVuXML><BODY><OBJECT width="100" height="200"><REGION><PARAGRAPH>
<LINE><WORD coords="1,20,30,10">{SENTENCE}</WORD></LINE></PARAGRAPH></REGION></OBJECT></BODY></DjVuXML>
"""
ABBYY = f"""{PROLOG}<document producer="ABBYY"><page width="9" height="9"><par><line l="1" t="2" r="3" b="4">
<formatting>{SENTENCE}</formatting><formatting><charParams>a</charParams></formatting></line></par></page></document>
"""
TEI = f"""{PROLOG}<TEI><teiHeader><title>Marées</title><sourceDesc><date when="1859"/></sourceDesc>
<language ident="fre"/></teiHeader><text><pb n="i"/><p>{SENTENCE} fer<lb break="no"/>ry<note place="foot" n="*">A
note.</note><choice><sic>teh</sic><corr>the</corr></choice></p><pb>2</pb><l>End</l></text></TEI>
"""
METS = f"""{PROLOG}<mets xmlns:xlink="urn:xlink" LABEL="Le Courrier (Wend, Ohio), 1871-05-06"><dmdSec ID="d"><mods>
<titleInfo><title>{SENTENCE}</title></titleInfo><name><namePart type="family">Reed</namePart></name>
<originInfo><dateIssued>06.05.1871</dateIssued></originInfo><language><languageTerm>fre</languageTerm></language>
<identifier type="lccn">sn00000001</identifier><part><detail type="edition"><number>1</number></detail></part>
</mods></dmdSec><fileSec><fileGrp USE="master"><file ID="f"><FLocat xlink:href="./a%201.tif"/></file></fileGrp>
</fileSec><structMap TYPE="physical"><div TYPE="issue" DMDID="d">
<div TYPE="page" ORDER="1" ORDERLABEL="5"><fptr FILEID="f"/></div></div></structMap></mets>
"""
BATCH = f'{PROLOG}<batch>\n<!-- a reel -->\n<issue lccn="sn00000001">./été/1871050601.xml</issue>\n</batch>\n'
META_XML = f"{PROLOG}<metadata>\n<title>{SENTENCE}</title>\n<language>fre</language>\n<date>1859</date></metadata>\n"
META_JSON = f'{{"metadata": {{"title": ["{SENTENCE}"],\n"language": "fre", "date": 1859, "identifier": "x"}}}}\n'
ROWS = f"""{{"barcode_src": "a", "language_gen": "fre", "text_by_page_src": ["{SENTENCE}", null], "date1_src": "1859"}}
{{"barcode_src": 7, "text_by_page_src": ["Two"], "identifiers_src": {{"ocolc": ["1"]}}, "hathitrust_data_ext": {{}}}}
"""
BOOK_CATALOGUE = f'file,title,year,language\nété.txt,"{SENTENCE}",1859,fre\nb.txt,Tides,n.d.,eng\n'
NEWSPAPER_CATALOGUE = f"""file,title,date,month,day,edition,page,language,city,country
été/1.tif,"{SENTENCE}",6 May 1871,,,1,2,fre,Genève,Switzerland
b.tif,The Courier,1871,5,6,ed-2,3,eng,,
"""
ID_LIST = f'title,barcode\n"{SENTENCE}",été\nTides,007\n'
THESAURUS = f'{{"category": "{SENTENCE}", "keyword": "père", "related_terms": ["aïeul"]}}\n'
SUBJECTS = f'label,description\nFamille,"{SENTENCE}"\nTides,The sea\n'
SETTINGS = f'# {SENTENCE}\n[books]\nshard_size = 5\n\n[enrichment]\nthesaurus_file = "thé.csv"\n'
CORRECTIONS = f"""{{"item": "x", "kind": "text", "value": "{SENTENCE}", "anchor": "a", "saved": "1"}}
{{"item": "x", "kind": "order", "page": 1, "boxes": [[1, 2, 3, 4]], "anchor": "a", "saved": "2"}}
"""
MANIFEST_2 = """{"@type": "sc:Manifest", "label": [{"@value": "<b>Star</b> 1871-05-06", "@language": "en"}],
"metadata": [{"label": "Date", "value": "1871"}], "sequences": [{"canvases": [{"label": "p. 1", "images": [{"resource":
{"@id": "a.jpg", "service": {"@id": "a", "profile": "api/image/2", "width": 9}}}]}]}], "next": {"@id": "b"}}"""
MANIFEST_3 = """{"type": "Manifest", "label": {"en": ["Star"]}, "navDate": "1871-05-06", "items": [{"behavior": [],
"items": [{"items": [{"body": {"type": "Choice", "items": [{"type": "Image", "id": "a", "format": "image/png"}]}}]}]}]}
"""
QUERY = '"the miſſing ferry" pass* „Größe“ 海'
