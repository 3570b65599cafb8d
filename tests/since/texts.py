"""Paragraphs that share no phrase."""

GLAZE = "Dip each pot twice into the bucket and let the surplus run off before it dries.\n"
FIRING = "Raise the heat slowly for six hours, then hold it until the last cone has bent.\n"
CLAY = "Wedge every lump on a plaster slab so that no air remains trapped inside of it.\n"
TOOLS = "A wire, a sponge and one wooden rib are all that any beginner needs to buy.\n"
GUIDE = f"# Guide\n\n{CLAY}\n## Glaze\n\n{GLAZE}\n## Firing\n\n{FIRING}"


def redirects(entries):
    return f"plugins:\n  - redirects:\n      redirect_maps: {{{entries}}}\n"
