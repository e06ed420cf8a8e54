{%- from "picture.xml" import picture -%}
<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<w:hdr xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"
  xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
  xmlns:wp="http://schemas.openxmlformats.org/drawingml/2006/wordprocessingDrawing">
<w:p><w:pPr><w:pStyle w:val="Header"/></w:pPr><w:r><w:t xml:space="preserve">{{ organisation or "" }}</w:t><w:tab/></w:r>
{%- if logo_size %}{{ picture(1, "logo", logo_size[0], logo_size[1], "Logo") }}{% endif -%}
</w:p>
</w:hdr>
