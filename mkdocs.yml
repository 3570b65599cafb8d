site_name: mdsel-ext
site_description: Stable addresses and exact excerpts for every block of a documentation site.
theme:
  name: material
  font: false
  custom_dir: docs/.overrides
  features: [content.code.copy, navigation.sections]
  palette:
    - scheme: default
      media: "(prefers-color-scheme: light)"
      toggle: {icon: material/weather-night, name: Switch to dark}
    - scheme: slate
      media: "(prefers-color-scheme: dark)"
      toggle: {icon: material/weather-sunny, name: Switch to light}
plugins:
  - search
  - mdsel:
      inspector: true
      copy_button: true
extra_css: [manual.css]
markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - pymdownx.superfences
  - pymdownx.tabbed:
      alternate_style: true
  - toc:
      permalink: true
validation:
  anchors: warn
nav:
  - Introduction: index.md
  - example.md
  - Guides:
      - guides/authors.md
      - guides/pipelines.md
      - guides/recipes.md
      - guides/changing.md
      - guides/reorganizing.md
      - guides/repositories.md
      - guides/elementtree.md
  - Reference:
      - reference/nodes.md
      - reference/selectors.md
      - reference/excerpts.md
      - reference/search.md
      - reference/links.md
      - reference/changes.md
      - reference/urls.md
      - reference/commands.md
      - reference/server.md
      - reference/python.md
      - reference/extension.md
      - reference/sites.md
      - reference/inspector.md
      - reference/snapshots.md
      - reference/sources.md
      - reference/input.md
  - About:
      - dialect.md
      - upgrading.md
      - performance.md
      - architecture.md
