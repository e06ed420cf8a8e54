{%- from "picture.xml" import picture -%}

{%- macro words(runs) -%}
  {%- for run in runs -%}
    {%- if run.target is not none %}<w:hyperlink w:anchor="_Ref{{ run.target }}">
    {%- elif run.address is not none %}<w:hyperlink r:id="address{{ run.address }}">
    {%- endif %}<w:r>
    {%- if run.emphasis or run.right_to_left %}<w:rPr>
      {%- if run.emphasis %}<w:rStyle w:val="{{ run.emphasis }}"/>{% endif %}
      {%- if run.right_to_left %}<w:rtl/>{% endif %}</w:rPr>
    {%- endif %}
    {%- if run.starts_line %}<w:br/>{% endif %}<w:t xml:space="preserve">{{ run.with_bound_signs or run.text }}</w:t>
    {%- if run.hangs %}<w:tab/>{% endif %}</w:r>
    {%- if run.target is not none or run.address is not none %}</w:hyperlink>{% endif -%}
  {%- endfor -%}
{%- endmacro -%}

{%- macro paragraph(of, with_next=false, new_sheet=false, right=false) %}
<w:p><w:pPr><w:pStyle w:val="{{ of.style }}"/>
  {%- if with_next or of.keep_with_next %}<w:keepNext/>{% endif %}
  {%- if new_sheet %}<w:pageBreakBefore/><w:spacing w:before="0"/>{% endif %}
  {%- if right %}<w:jc w:val="right"/>{% endif %}</w:pPr>
  {%- if of.anchor %}<w:bookmarkStart w:id="{{ of.anchor }}" w:name="_Ref{{ of.anchor }}"/><w:bookmarkEnd w:id="{{ of.anchor }}"/>{% endif %}
  {{- words(of.runs) }}</w:p>
{%- endmacro -%}

{%- macro table(of) %}
<w:p><w:pPr><w:pStyle w:val="Gap"/><w:keepNext/></w:pPr></w:p>
<w:tbl><w:tblPr><w:tblStyle w:val="{{ of.kind }}"/><w:tblW w:w="{{ of.columns|map(attribute="width")|map("twips")|sum }}" w:type="dxa"/>
<w:tblLayout w:type="fixed"/>
  {%- if of.kind == "data" %}<w:tblLook w:val="06A0" w:firstRow="1" w:firstColumn="1"/><w:tblCaption w:val="{{ of.title }}"/>
  {%- else %}<w:tblLook w:val="0600" w:firstRow="0"/>
  {%- endif %}</w:tblPr>
<w:tblGrid>{% for column in of.columns %}<w:gridCol w:w="{{ column.width|twips }}"/>{% endfor %}</w:tblGrid>
  {%- for row in of.rows %}
    {%- set with_next = not loop.last and (of.whole or row.role == "head") %}
<w:tr><w:trPr>{% if row.whole %}<w:cantSplit/>{% endif %}{% if row.role == "head" %}<w:tblHeader/>{% endif %}</w:trPr>
    {%- for cell in row.cells %}
      {%- set column = of.columns[loop.index0] %}
<w:tc><w:tcPr><w:tcW w:w="{{ column.width|twips }}" w:type="dxa"/>
      {%- if row.role == "total" %}<w:tcBorders><w:top w:val="single" w:sz="4" w:space="0" w:color="{{ colours.ink }}"/></w:tcBorders>{% endif %}
      {%- if loop.first %}<w:tcMar><w:left w:w="0" w:type="dxa"/></w:tcMar>
      {%- elif loop.last %}<w:tcMar><w:right w:w="0" w:type="dxa"/></w:tcMar>
      {%- endif %}
      {%- if row.role == "head" %}<w:vAlign w:val="bottom"/>{% endif %}</w:tcPr>
      {%- for each in cell %}{{ paragraph(each, with_next=with_next, right=column.figures) }}{% else %}<w:p/>{% endfor %}</w:tc>
    {%- endfor %}</w:tr>
  {%- endfor %}
</w:tbl>
{%- endmacro -%}

{#- A region is ruled above and below. In a box, its headings would be lost to Word's navigation pane. -#}
{%- macro rule(region, with_next) %}
<w:p><w:pPr><w:pStyle w:val="Gap"/>{% if with_next %}<w:keepNext/>{% endif %}<w:pBdr>
  {%- if region.broken %}<w:bottom w:val="dashed" w:sz="4" w:space="0" w:color="{{ colours.muted }}"/>
  {%- else %}<w:bottom w:val="single" w:sz="8" w:space="0" w:color="{{ colours.accent }}"/>
  {%- endif %}</w:pBdr>{% if with_next %}<w:spacing w:before="60"/>{% endif %}</w:pPr></w:p>
{%- endmacro -%}

{%- macro elements(all, new_sheet) -%}
  {%- if new_sheet and all and all[0].kind != "paragraph" %}
<w:p><w:pPr><w:pStyle w:val="Gap"/><w:keepNext/><w:pageBreakBefore/></w:pPr></w:p>
  {%- endif -%}
  {%- for element in all -%}
    {%- set of = element.of -%}
    {%- if element.kind == "paragraph" %}{{ paragraph(of, new_sheet=new_sheet and loop.first) }}
    {%- elif element.kind in ["list", "contents"] %}{% for entry in of %}{{ paragraph(entry) }}{% endfor %}
    {%- elif element.kind == "table" %}{{ table(of) }}
    {%- elif element.kind == "region" %}{{ rule(of, true) }}{{ elements(of.elements, false) }}{{ rule(of, false) }}
    {%- elif element.kind == "picture" %}
<w:p><w:pPr><w:pStyle w:val="Picture"/>{% if of.captioned %}<w:keepNext/>{% endif %}</w:pPr>
      {#- The logo is picture 1. #}
      {{- picture(of.drawing + 2, "chart" ~ of.drawing, of.width, of.height, of.alternative) }}</w:p>
    {%- endif -%}
  {%- endfor -%}
{%- endmacro -%}

<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
<w:body>
{%- for section in sections %}{{ elements(section, not loop.first) }}{% endfor %}
<w:sectPr><w:headerReference w:type="default" r:id="header"/><w:footerReference w:type="default" r:id="footer"/>
<w:pgSz w:w="{{ page.width|twips }}" w:h="{{ page.height|twips }}"/>
<w:pgMar w:top="{{ page.top|twips }}" w:right="{{ page.side|twips }}" w:bottom="{{ page.bottom|twips }}" w:left="{{ page.side|twips }}"
  w:header="400" w:footer="480" w:gutter="0"/></w:sectPr>
</w:body>
</w:document>
