// Each character by itself, to find those that no font has.
#let content = json(bytes(sys.inputs.content))
#set text(font: content.fonts)
#content.characters.map(box).join(" ")
