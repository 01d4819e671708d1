# The look of the site. test/docs/build_site.py adds the folders, and the navigation from docs/README.md.
site_name: Toy
site_description: A tensor compiler small enough to read
strict: true
# So that the pages open straight from the disk.
use_directory_urls: false

theme:
  name: material
  font: false
  icon:
    logo: material/cube-outline
  # The page's headings go in the left column, which leaves room for listings of 100 columns.
  features: [navigation.sections, navigation.footer, toc.integrate, content.code.copy]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: indigo
      toggle: { icon: material/weather-night, name: Switch to dark }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: indigo
      toggle: { icon: material/weather-sunny, name: Switch to light }

extra_css: [site.css]
extra_javascript: [reading.js, search.js]

# Search is our own, in theme/search.js. The theme's differs between its versions, and cuts code up.
plugins: []

markdown_extensions:
  - attr_list
  - md_in_html
  - pymdownx.superfences
  - pymdownx.highlight:
      line_spans: line
      # Pygments knows neither language, and these are the nearest.
      extend_pygments_lang:
        - { name: toy, lang: python, options: {} }
        - { name: mlir, lang: text, options: {} }
  - toc:
      permalink: true
      # Headings get the names that a git host gives them.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
