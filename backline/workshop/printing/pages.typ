// Nine cards to a page, and then the rules. pdf.py gives the content.

#let game = json(bytes(sys.inputs.content))

#let (card-width, card-height) = (63mm, 88mm)
#let (across, down) = (3, 3)
// Between a card's edge and its frame, so that a crooked cut loses nothing.
#let rim = 2.5mm
#let text-sizes = (13, 12, 11, 10, 9.5, 9, 8.5, 8, 7.5, 7, 6.5, 6).map(it => it * 1pt)
#let faint = luma(95)
#let inks = (
  red: rgb("b8322c"), orange: rgb("d4690f"), yellow: rgb("efc233"), green: rgb("2f7d43"),
  cyan: rgb("13838f"), blue: rgb("2a5caa"), purple: rgb("6f42a0"), pink: rgb("c2417f"),
  white: rgb("dedad0"), grey: rgb("6c7075"),
)
#let ink(name) = inks.at(name, default: rgb("333d4b"))
#let on-ink(name) = if name in ("yellow", "white") { black } else { white }
#let wash(name) = ink(name).lighten(if name in ("yellow", "white") { 72% } else { 88% })

#set document(title: game.title, date: none)
#set text(font: game.fonts)
// A word that is wider than its `room` has to break somewhere. Some scripts break by themselves.
#let word = regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]{4,}")
#let breakable(words, room) = context words.replace(word, found => {
  if measure(found.text).width > room { found.text.clusters().join("\u{200b}") } else { found.text }
})
#let direction(words) = if words.contains(regex("^\PL*[\p{Hebrew}\p{Arabic}]")) { rtl } else { ltr }
#let prose(words, room: 48mm) = text(dir: direction(words), breakable(words, room))
#let caption(words, ..room) = text(0.76em, faint, prose(words, ..room))

// A card

#let band(face, size) = block(width: 100%, fill: ink(face.color), inset: (x: 3mm, y: 2.3mm), {
  set text(on-ink(face.color))
  set par(leading: 0.35em, spacing: 0.55em)
  par(text(7pt, tracking: 0.08em, prose(upper(face.kind))))
  par(text(calc.min(14pt, 1.7 * size), weight: "bold", prose(face.name)))
})

#let numbers(face) = {
  let count = face.numbers.len()
  let columns = calc.ceil(count / calc.ceil(count / 4))
  let room = 52mm / columns - 2mm
  let tile(it) = grid.cell(fill: wash(face.color), {
    set par(leading: 0.25em, spacing: 0.4em)
    let size = if it.words.len() > 4 { 0.8em } else { 1.6em }
    par(text(size, weight: "bold", prose(it.words, room: room)))
    par(caption(it.label, room: room))
  })
  grid(columns: (1fr,) * columns, gutter: 1.2mm, align: center, inset: (x: 0.4mm, y: 0.45em),
    ..face.numbers.map(tile))
}

#let chip(it) = box(fill: wash(it.color), stroke: 0.6pt + ink(it.color), radius: 0.3em,
  inset: (x: 0.35em), outset: (y: 0.28em), prose(it.name))

#let value(fact) = if "chips" in fact {
  par(leading: 0.8em, fact.chips.map(chip).join(" "))
} else if "steps" in fact {
  let step((at, words)) = (
    text(0.85em, faint, weight: "bold", str(at)),
    if words == "" [–] else { prose(words) },
  )
  let steps = fact.steps.enumerate(start: 1).map(step)
  grid(columns: 2, column-gutter: 0.4em, row-gutter: 0.42em, align: top, ..steps.flatten())
} else {
  prose(fact.words)
}

// The label stands beside its value if there is room for both, or else above it.
#let fact-row(fact) = layout(room => {
  let (label, value) = (caption(fact.label), value(fact))
  let label-width = calc.max(14mm, measure(label).width)
  if fact.at("words", default: none) == "" {
    strong(prose(fact.label))
  } else if label-width + 2mm + measure(value).width <= room.width {
    grid(columns: (label-width, 1fr), column-gutter: 2mm, align: start + horizon, label, value)
  } else {
    grid(row-gutter: if "chips" in fact { 0.7em } else { 0.5em }, label, value)
  }
})

#let details(face) = {
  if face.numbers != () { numbers(face) }
  let between(_, row) = if row > 0 { (top: 0.3pt + luma(200)) }
  grid(columns: 1fr, inset: (y: 0.55em), stroke: between, ..face.facts.map(fact-row))
}

// With so little to read, there is room for a large mark.
#let is-bare(face) = face.text == "" and face.numbers.len() + face.facts.len() <= 2

// `gap` takes up the room that is left. It is nothing while the card is being measured.
#let body(face, size, gap) = {
  set text(size)
  set par(leading: 0.42em, spacing: 0pt)
  set text(dir: direction(face.name))
  set block(spacing: 0pt)
  band(face, size)
  block(width: 100%, inset: (x: 2.6mm, top: 2.4mm), { set block(spacing: 0.5em); details(face) })
  gap
  block(width: 100%, inset: (x: 3mm, y: 1.6mm), align(center, if is-bare(face) {
    let length = calc.max(..face.mark.split().map(it => it.clusters().len()), 2)
    let ink = ink(face.color).darken(if on-ink(face.color) == black { 35% } else { 0% })
    text(calc.min(4.6em, 14em / calc.min(length, 12)), ink, weight: "bold", prose(face.mark))
  } else { text(1.05em, prose(face.text)) }))
  gap
  block(width: 100%, inset: (x: 3mm, bottom: 1.8mm), {
    set text(calc.min(size, 7pt), faint)
    set align(center)
    set par(spacing: 0.7em)
    if face.note != "" { par(emph(prose(face.note))) }
    par(text(5pt, prose(face.id)))
  })
}

#let (inner-width, inner-height) = (card-width - 2 * rim, card-height - 2 * rim)
#let fitting-size(face) = text-sizes.find(size => {
  measure(body(face, size, none), width: inner-width).height <= inner-height
})
// Cards of a kind look best in one size, but a few wordy ones should not shrink the rest.
#let evened(sized) = {
  let fitting = sized.filter(it => it.size != none)
  let usual = fitting.map(it => it.face.kind).dedup().map(kind => {
    let sizes = fitting.filter(it => it.face.kind == kind).map(it => it.size).sorted()
    (kind, calc.max(8pt, sizes.at(calc.quo(sizes.len(), 4))))
  }).to-dict()
  sized.map(it => {
    if it.size == none { it } else { it + (size: calc.min(it.size, usual.at(it.face.kind))) }
  })
}
#let start-of(words) = {
  let letters = words.clusters()
  if letters.len() > 40 { letters.slice(0, 40).join() + "…" } else { words }
}
#let stand-in(face) = face + (
  name: start-of(face.name), kind: start-of(face.kind), id: start-of(face.id),
  numbers: (), facts: (), note: "", text: "See “Long cards”, after the rules.",
)
#let card(face, size) = box(width: card-width, height: card-height, inset: rim, block(
  width: 100%, height: 100%, radius: 2mm, clip: true, stroke: 0.9pt + ink(face.color),
  if size == none { body(stand-in(face), 10pt, v(1fr)) } else { body(face, size, v(1fr)) },
))

#let cut-marks = {
  set line(stroke: 0.3pt, length: 4mm)
  for x in range(across + 1) {
    for y in (-5mm, down * card-height + 1mm) {
      place(dx: x * card-width, dy: y, line(angle: 90deg))
    }
    set line(stroke: luma(150), length: 3mm)
    for y in range(down + 1) {
      place(dx: x * card-width - 1.5mm, dy: y * card-height, line())
      place(dx: x * card-width, dy: y * card-height - 1.5mm, line(angle: 90deg))
    }
  }
  for y in range(down + 1) {
    for x in (-5mm, across * card-width + 1mm) { place(dx: x, dy: y * card-height, line()) }
  }
}

// The rules

#let runs(runs) = for run in runs {
  set text(style: "italic") if run.italic
  set text(weight: "bold") if run.bold
  breakable(run.words, 70mm)
}

#let blocks(all) = for it in all {
  if "heading" in it {
    heading(level: it.level, runs(it.heading))
  } else if "runs" in it {
    set text(dir: direction(it.runs.map(run => run.words).sum(default: "")))
    runs(it.runs)
    parbreak()
  } else if "bullets" in it {
    list(..it.bullets.map(blocks))
  } else if "numbered" in it {
    enum(start: it.start, ..it.numbered.map(blocks))
  } else if "rows" in it {
    show table.cell.where(y: 0): strong
    table(columns: it.rows.first().len(), stroke: 0.3pt + luma(160),
      ..it.rows.map(row => row.map(cell => [#runs(cell)])).flatten())
  } else if "code" in it {
    raw(it.code, block: true)
  } else {
    pad(left: 1em, blocks(it.indented))
  }
}

#let in-full(face) = {
  heading(level: 2, prose(face.name))
  for it in face.numbers + face.facts { block[#strong(prose(it.label)): #value(it)] }
  par(prose(face.text))
  par(emph(prose(face.note)))
}

#set page(paper: game.paper)

#context {
  let sized = evened(game.cards.map(it => (face: it, size: fitting-size(it))))
  let copies = sized.map(it => (card(it.face, it.size),) * it.face.copies).flatten()
  for sheet in copies.chunks(across * down) {
    let whole = (width: across * card-width, height: down * card-height)
    page(margin: 0pt, place(center + horizon, box(..whole, {
      set align(start + top)
      cut-marks
      grid(columns: across, ..sheet)
    })))
  }

  let long = sized.filter(it => it.size == none).map(it => it.face)
  if game.rules != () or long != () {
    let footer = context text(8pt, faint)[#prose(start-of(game.title)) #h(1fr) #here().page()]
    page(margin: 18mm, columns: 2, footer: footer, {
      set text(10.5pt)
      set par(leading: 0.5em, spacing: 0.9em)
      show heading: set text(ink(""))
      show heading.where(level: 1): set text(20pt)
      blocks(game.rules)
      if long != () { heading("Long cards") }
      for face in long [#in-full(face) #metadata(face.id) <too-long>]
    })
  }
}
