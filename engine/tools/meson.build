if not fs.is_file(get_option('chart_js'))
  error('Chart.js is missing: install libjs-chart.js, or give its chart.min.js with -Dchart_js=FILE')
endif
configure_file(output: 'chart_js.h', configuration: {'CHART_JS': '"@0@"'.format(get_option('chart_js'))})

sources += files(
  'comparison.c',
  'export_files.c',
  'replay.c',
  'report/display.c',
  'report/histograms.c',
  'report/page.c',
  'search/evolution.c',
  'search/goals.c',
  'search/points.c',
  'search/tables.c',
  'simulated_files.c',
  'summary.c',
  'table_writer.c',
)
