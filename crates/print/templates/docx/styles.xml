{%- macro lettering(look) -%}
<w:rPr>
  {%- if look.code %}<w:rFonts w:ascii="Courier New" w:hAnsi="Courier New"/>{% endif %}
  {%- if look.bold %}<w:b/><w:bCs/>{% endif %}
  {%- if look.italic %}<w:i/><w:iCs/>{% endif %}
  {%- if look.capitals %}<w:caps/>{% endif %}
  {%- if look.colour %}<w:color w:val="{{ look.colour }}"/>{% endif %}
  {%- if look.capitals %}<w:spacing w:val="14"/>{% endif %}
  {%- if look.size %}<w:sz w:val="{{ look.size|half_points }}"/><w:szCs w:val="{{ look.size|half_points }}"/>{% endif %}
  {%- if look.wash %}<w:shd w:val="clear" w:color="auto" w:fill="{{ look.wash }}"/>{% endif -%}
</w:rPr>
{%- endmacro -%}

{%- macro cell_margins() -%}
<w:tblCellMar><w:top w:w="{{ page.cell_padding|twips }}" w:type="dxa"/><w:left w:w="{{ (page.gutter / 2)|twips }}" w:type="dxa"/>
<w:bottom w:w="{{ page.cell_padding|twips }}" w:type="dxa"/><w:right w:w="{{ (page.gutter / 2)|twips }}" w:type="dxa"/></w:tblCellMar>
{%- endmacro -%}

<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:styles xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main">
<w:docDefaults>
<w:rPrDefault><w:rPr><w:rFonts w:ascii="Times New Roman" w:hAnsi="Times New Roman" w:cs="Times New Roman"/>
<w:sz w:val="20"/><w:szCs w:val="20"/><w:lang w:val="en-GB"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/><w:spacing w:after="0" w:line="240" w:lineRule="auto"/></w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>

{%- for id, look in styles %}
<w:style w:type="paragraph" w:styleId="{{ id }}"><w:name w:val="{{ look.name }}"/><w:basedOn w:val="{{ look.based_on or "Normal" }}"/>
  {%- if look.keep_with_next %}<w:next w:val="BodyText"/>{% endif %}<w:qFormat/>
<w:pPr>
  {%- if look.keep_with_next %}<w:keepNext/><w:keepLines/>{% endif %}
  {%- if id == "ListBullet" %}<w:numPr><w:numId w:val="1"/></w:numPr>{% endif %}
  {%- if look.bar_left %}<w:pBdr><w:left w:val="single" w:sz="16" w:space="5" w:color="{{ look.bar_left }}"/></w:pBdr>
  {%- elif look.rule_below %}<w:pBdr><w:bottom w:val="single" w:sz="8" w:space="2" w:color="{{ look.rule_below }}"/></w:pBdr>
  {%- elif look.based_on %}<w:pBdr><w:bottom w:val="none" w:sz="0" w:space="0" w:color="auto"/></w:pBdr>
  {%- endif %}
  {%- if look.wash %}<w:shd w:val="clear" w:color="auto" w:fill="{{ look.wash }}"/>{% endif %}
  {%- if id in ["Header", "Footer"] %}<w:tabs><w:tab w:val="right" w:pos="{{ page.text_width|twips }}"/></w:tabs>{% endif -%}
<w:spacing w:before="{{ look.above|twips }}" w:after="0"/><w:ind w:left="{{ look.indent|twips }}" w:hanging="{{ look.hanging|twips }}"/>
  {%- if look.level %}<w:outlineLvl w:val="{{ look.level - 1 }}"/>{% endif -%}
</w:pPr>{{ lettering(look) }}</w:style>
{%- endfor %}
<w:style w:type="paragraph" w:styleId="Picture"><w:name w:val="Picture"/><w:basedOn w:val="Normal"/>
<w:pPr><w:spacing w:before="80"/></w:pPr><w:rPr><w:sz w:val="4"/></w:rPr></w:style>
{#- A table has no space of its own above it, and two that touch become one. #}
<w:style w:type="paragraph" w:styleId="Gap"><w:name w:val="Gap"/><w:basedOn w:val="Normal"/>
<w:pPr><w:spacing w:line="60" w:lineRule="exact"/></w:pPr><w:rPr><w:sz w:val="4"/></w:rPr></w:style>

{%- for id, look in emphases %}
<w:style w:type="character" w:styleId="{{ id }}"><w:name w:val="{{ look.name }}"/>{{ lettering(look) }}</w:style>
{%- endfor %}

<w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/><w:tblPr>{{ cell_margins() }}</w:tblPr></w:style>
<w:style w:type="table" w:styleId="data"><w:name w:val="Paper Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="{{ colours.rule }}"/>
<w:insideH w:val="single" w:sz="4" w:space="0" w:color="{{ colours.rule }}"/></w:tblBorders>{{ cell_margins() }}</w:tblPr>
<w:tblStylePr w:type="firstRow"><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4" w:space="0" w:color="{{ colours.ink }}"/></w:tcBorders>
</w:tcPr></w:tblStylePr></w:style>
<w:style w:type="table" w:styleId="facts"><w:name w:val="Paper Facts"/><w:basedOn w:val="TableNormal"/>
<w:tblPr>{{ cell_margins() }}</w:tblPr></w:style>
<w:style w:type="table" w:styleId="tiles"><w:name w:val="Paper Tiles"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblBorders><w:top w:val="single" w:sz="8" w:space="0" w:color="{{ colours.accent }}"/></w:tblBorders>{{ cell_margins() }}</w:tblPr></w:style>
</w:styles>
