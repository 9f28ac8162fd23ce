if not fs.is_file(get_option('chart_js'))
  error('Chart.js is missing: install libjs-chart.js, or give its chart.min.js with -Dchart_js=FILE')
endif
configure_file(output: 'chart_js.h', configuration: {'CHART_JS': '"@0@"'.format(get_option('chart_js'))})

sources += files(
  'bench.c',
  'comparison.c',
  'databases.c',
  'document.c',
  'export.c',
  'export_files.c',
  'inspect.c',
  'json.c',
  'json_schema.c',
  'modules.c',
  'query.c',
  'replay.c',
  'report/display.c',
  'report/histograms.c',
  'report/page.c',
  'report/report.c',
  'rerun.c',
  'scan.c',
  'search/evolution.c',
  'search/goals.c',
  'search/points.c',
  'search/tables.c',
  'simulated_files.c',
  'summary.c',
  'table_writer.c',
  'trace.c',
  'tracking/proposal.c',
  'tracking/propose.c',
  'tune.c',
  'verify.c',
)
