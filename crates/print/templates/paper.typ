// Sets a layout (src/layout). Its strings are only ever shown, and never evaluated.
// Nothing here measures. The pages take two passes, and the second only fills in links and page numbers.

#let paper = json("layout.json")
#let families = json("families.json")
#let sheet = paper.page
#let colours = paper.colours.pairs().map(((name, colour)) => (name, rgb(colour))).to-dict()

// The arguments that `text` needs for a look.
#let lettering(look) = {
  (:)
  if look.size != none { (size: look.size * 1pt) }
  if look.colour != none { (fill: rgb(look.colour)) }
  if look.bold { (weight: "bold") }
  if look.italic { (style: "italic") }
  if look.capitals { (tracking: 0.08em) }
  if look.code { (font: families.rev()) }
}

// The arguments that `block` needs for a look.
#let surround(look) = {
  let inset = (left: (look.indent - look.hanging) * 1pt)
  let stroke = (:)
  if look.wash != none { inset += (y: 1.5pt, right: 4pt) }
  if look.bar_left != none { stroke.left = 2pt + rgb(look.bar_left) }
  if look.rule_below != none {
    stroke.bottom = 1pt + rgb(look.rule_below)
    inset.bottom = 2pt
  }
  (above: look.above * 1pt, width: 100%, inset: inset, stroke: stroke)
  if look.wash != none { (fill: rgb(look.wash)) }
}

#let prepared(looks) = looks.map(((id, look)) => (id, (..look, text: lettering(look), block: surround(look)))).to-dict()
#let styles = prepared(paper.styles)
#let emphases = prepared(paper.emphases)

#let marker(name) = [#metadata(none)#label(name)]

// On its first pass Typst knows no anchor. A plain link would then take no room, and the pages would need a third pass.
#let at-anchor(number, before, found) = context {
  let anchors = query(label("anchor-" + str(number)))
  if anchors == () { before } else { found(anchors.first().location()) }
}

#let words(runs) = for run in runs {
  if run.starts_line { linebreak() }
  let body = if run.pieces == () { run.text } else {
    for (piece, whole) in run.pieces { if whole { box(piece) } else { piece } }
  }
  if run.emphasis != none {
    let look = emphases.at(run.emphasis)
    body = text(..look.text, body)
    if look.wash != none { body = highlight(fill: rgb(look.wash), top-edge: 0.85em, bottom-edge: -0.22em, body) }
  }
  if run.target != none { body = at-anchor(run.target, body, place => link(place, body)) }
  if run.address != none { body = link(paper.addresses.at(run.address), body) }
  if run.hangs { box(width: styles.Item.hanging * 1pt, body) } else { body }
}

#let paragraph(of) = {
  let look = styles.at(of.style)
  let body = [#words(of.runs)]
  if look.capitals { body = upper(body) }
  block(..look.block, sticky: look.keep_with_next or of.keep_with_next, {
    if of.anchor != none { marker("anchor-" + str(of.anchor)) }
    if look.level != none {
      show heading: it => text(..look.text, it.body)
      heading(level: look.level, bookmarked: look.level <= 2, body)
    } else if of.style == "Title" {
      show title: it => text(..look.text, it.body)
      title(body)
    } else {
      set text(..look.text)
      par(hanging-indent: look.hanging * 1pt, body)
    }
  })
}

#let bullets(entries) = {
  let look = styles.ListBullet
  let spacing = look.above * 1pt
  let bullet = box(width: look.indent * 1pt, align(left, text(fill: colours.muted, "•")))
  set text(..look.text)
  block(above: spacing, list(marker: bullet, body-indent: 0pt, spacing: spacing, ..entries.map(of => [#words(of.runs)])))
}

#let cell(paragraphs) = [#paragraphs.map(of => text(..styles.at(of.style).text, [#words(of.runs)])).join(linebreak())]

// The first column starts at the margin, and the last ends at it.
#let padding(count) = (x, _) => (
  y: sheet.cell_padding * 1pt,
  left: if x == 0 { 0pt } else { sheet.gutter * 0.5pt },
  right: if x == count - 1 { 0pt } else { sheet.gutter * 0.5pt },
)

#let data-table(of) = pdf.table-summary(summary: of.title, table(
  columns: of.columns.map(column => column.width * 1fr),
  align: of.columns.map(column => if column.figures { right } else { left }),
  inset: padding(of.columns.len()),
  stroke: (bottom: 0.5pt + colours.rule, rest: none),
  ..for row in of.rows {
    if row.role == "head" {
      let rule = table.hline(stroke: 0.5pt + colours.ink)
      (table.header(..row.cells.map(each => table.cell(align: bottom, breakable: not row.whole, cell(each))), rule),)
    } else {
      if row.role == "total" { (table.hline(stroke: 0.5pt + colours.ink),) }
      let cells = row.cells.map(each => table.cell(breakable: not row.whole, cell(each)))
      (pdf.header-cell(scope: "row", cells.first()), ..cells.slice(1))
    }
  },
))

#let side-by-side(of) = grid(
  columns: of.columns.map(column => column.width * 1fr),
  inset: padding(of.columns.len()),
  stroke: if of.kind == "tiles" { (top: 1pt + colours.accent) },
  ..for row in of.rows { row.cells.map(each => grid.cell(breakable: not row.whole, cell(each))) },
)

// Typst's own outline would cost a third pass over the pages.
#let contents-entry(of) = block(..styles.TOC1.block, par({
  let target = of.runs.first().target
  words(of.runs)
  if target != none {
    box(width: 1fr, inset: (x: 4pt), line(length: 100%, stroke: 0.5pt + colours.rule))
    at-anchor(target, none, place => str(place.page()))
  }
}))

#let elements(all) = for (kind, of) in all {
  if kind == "paragraph" {
    paragraph(of)
  } else if kind == "list" {
    bullets(of)
  } else if kind == "table" {
    block(above: 4pt, breakable: not of.whole, if of.kind == "data" { data-table(of) } else { side-by-side(of) })
  } else if kind == "picture" {
    let drawing = bytes(paper.drawings.at(of.drawing))
    block(above: 4pt, sticky: of.captioned, image(drawing, format: "svg", width: of.width * 1pt, alt: of.alternative))
  } else if kind == "contents" {
    for entry in of { contents-entry(entry) }
  } else if kind == "region" {
    let border = if of.broken { (paint: colours.muted, thickness: 0.5pt, dash: "dashed") } else { 0.75pt + colours.accent }
    block(above: 8pt, width: 100%, inset: (x: 8pt, y: 5pt), stroke: border, elements(of.elements))
  }
}

#let (year, month, day) = paper.date.split("-").map(int)
#set document(
  title: paper.title,
  author: if paper.organisation == none { () } else { paper.organisation },
  date: datetime(year: year, month: month, day: day),
)

// Lines are as high as Word makes them. Ligatures would keep some readers from finding a word.
#set text(font: families, lang: "en", region: "gb", size: 10pt, fill: colours.ink, ligatures: false)
#set text(top-edge: 0.89em, bottom-edge: -0.26em, overhang: false)
#set par(leading: 0pt, spacing: 0pt, linebreaks: "simple")
#set block(spacing: 0pt)

#set page(
  width: sheet.width * 1pt,
  height: sheet.height * 1pt,
  margin: (top: sheet.top * 1pt, bottom: sheet.bottom * 1pt, x: sheet.side * 1pt),
  header-ascent: 7pt,
  header: grid(
    columns: (1fr, auto),
    align: bottom,
    text(..styles.Header.text, [#paper.organisation]),
    if paper.logo_size != none { image("logo.png", width: paper.logo_size.first() * 1pt, alt: "Logo") },
  ),
  footer-descent: 12pt,
  footer: text(..styles.Footer.text, {
    paper.footer
    h(1fr)
    context [Page #here().page() of #counter(page).final().first()]
  }),
)

#for (number, section) in paper.sections.enumerate() {
  if number > 0 { pagebreak() }
  elements(section)
  marker("end-" + str(number))
}
