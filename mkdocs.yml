# The manual as a site. packaging/site builds it.
site_name: recoflow
site_dir: build/site
use_directory_urls: false # so that the pages can be opened as files
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false # it would come from the network
  features: [navigation.sections, toc.integrate, navigation.footer, content.code.copy]
extra_css: [site.css]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
hooks: [packaging/site_hook.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [python]
          options:
            docstring_style: null
            show_root_toc_entry: false
            show_source: false
            show_attribute_values: false
            show_if_no_docstring: true
            show_signature_annotations: true
            separate_signature: true
            merge_init_into_class: true
            filters: ["!^_"]

nav:
  - Overview: index.md
  - Tutorials:
      - tutorial.md
      - first-module.md
  - How-to guides:
      - expressions.md
      - menus.md
      - jets.md
      - validation.md
      - tuning.md
      - report.md
      - own-detector.md
      - python.md
      - library.md
      - farms.md
  - Reference:
      - glossary.md
      - pipelines.md
      - input.md
      - database.md
      - modules.md
      - plugins.md
      - python-reference.md
      - c-reference.md
  - Design:
      - tracking.md
      - following.md
      - pixels.md
      - calorimeter.md
      - particle-flow.md
      - architecture.md
      - performance.md
