chart_js = get_option('chart_js')
if not fs.is_file(chart_js)
  warning('Without Chart.js there is no `report`: install libjs-chart.js, or give -Dchart_js=FILE')
  configure_file(output: 'empty.js', command: ['true'], capture: true)
  chart_js = meson.current_build_dir() / 'empty.js'
endif
configure_file(output: 'chart_js.h', configuration: {'CHART_JS': '"@0@"'.format(chart_js)})

sources += files(
  'bench.c',
  'cells/grid.c',
  'cells/neighbours.c',
  'comparison.c',
  'databases.c',
  'document.c',
  'export.c',
  'export_files.c',
  'inspect.c',
  'json.c',
  'json_schema.c',
  'modules.c',
  'output_file.c',
  'query.c',
  'replay.c',
  'report/cell_places.c',
  'report/chosen_events.c',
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
  'tracking/limits.c',
  'tracking/proposal.c',
  'tracking/propose.c',
  'tracking/proposed_yaml.c',
  'tune.c',
  'verify.c',
)
