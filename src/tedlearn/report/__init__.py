"""Trees, alignments and results, drawn for people: in a terminal, as SVG and as a page."""
