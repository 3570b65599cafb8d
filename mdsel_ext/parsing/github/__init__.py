"""Making a Page from Markdown as GitHub parses it. Nothing here imports Python-Markdown."""
