site_name: fastwrap
strict: true
site_dir: build/site
use_directory_urls: false
exclude_docs: |
  *.py
  __pycache__/

theme:
  name: material
  font: false
  features: [navigation.tabs, navigation.footer, content.code.copy, search.highlight, toc.follow]
plugins: [search]
markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences:
      relaxed_headers: true
  - toc:
      permalink: true
validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Getting started:
      - Overview: index.md
      - start/tutorial.md
      - start/choosing.md
      - start/elog-tutorial.md
      - start/from-parsel.md
  - Guides:
      - guides/python.md
      - guides/cookbook.md
      - guides/content.md
      - guides/pdf.md
      - guides/bulk.md
      - guides/pipelines.md
      - guides/common-crawl.md
      - guides/crawling.md
      - guides/learning.md
      - guides/studio.md
      - guides/upkeep.md
      - guides/many-sites.md
      - guides/infer.md
      - guides/subjects.md
      - guides/layout.md
  - Reference:
      - reference/api.md
      - reference/commands.md
      - reference/language.md
      - reference/selectors.md
      - reference/models.md
      - reference/glossary.md
  - Internals:
      - internals/performance.md
      - internals/design.md
