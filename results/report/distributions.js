// Metrics in bins, such as efficiency against pt, and histograms of stored columns.

const AXIS_UNITS = new Map(Object.entries({pt: 'GeV', et: 'GeV', energy: 'GeV', phi: 'rad', z: 'cm'}));
const TABLE_TITLES = new Map(Object.entries({
  tracks: 'Tracks', vertices: 'Vertices', calo_clusters: 'Topological clusters',
  calo_cells: 'Topological clusters', pf_clusters: 'Particle-flow clusters',
  pf_fractions: 'Particle-flow clusters',
}));

const plotGrid = plots => grid(320, plots);

function curvePlot({node, name, axis: quantity, unit, kind}) {
  const binsOf = run => run.bins.filter(bin => bin.node === node && bin.name === name && bin.axis === quantity);
  const bins = runs.flatMap(binsOf).filter(bin => bin.low !== null && bin.high !== null);
  const [min, max] = [Math.min(...bins.map(bin => bin.low)), Math.max(...bins.map(bin => bin.high))];
  const logarithmic = min > 0 && max / min > 20;
  const series = runs.map(run => ({
    name: run.name, colour: run.colour,
    points: binsOf(run).filter(bin => bins.includes(bin) && bin.value !== null).map(({low, high, value, error}) => (
      {x: logarithmic ? Math.sqrt(low * high) : (low + high) / 2, y: value, error, low, high})),
  })).filter(({points}) => points.length > 0);
  const range = kind === 'ratio' ? {suggestedMin: 0, grace: '2%', min: 0} : {grace: '10%'};
  return series.length > 0 && binnedPlot({
    title: `${axisTitle(name)} against ${axisTitle(quantity)}`, series,
    x: {title: axisTitle(quantity, AXIS_UNITS.get(quantity)), logarithmic, min, max},
    y: {title: axisTitle(name, unit), ...range},
  });
}

// Rates come first. The many resolutions and pulls wait behind a click, unless there is no rate.
function curvesSection() {
  const curves = alignRuns('bins', ({node, name, axis: quantity}) => `${node} ${name} ${quantity}`)
    .map(bins => bins.find(Boolean));
  return curves.length > 0 && [...groupBy(curves, curve => curve.node)].map(([node, all]) => {
    const rest = all.length > 12 ? all.filter(curve => curve.kind !== 'ratio') : [];
    return [element('h3', {}, node), plotGrid(all.filter(curve => !rest.includes(curve)).map(curvePlot)),
            rest.length > 0 && folded(`${rest.length} more`, () => plotGrid(rest.map(curvePlot)))];
  });
}

function outline(name, colour, points) {
  const corners = points.flatMap(point => [{...point, x: point.low}, {...point, x: point.high}]);
  return line(name, colour, corners);
}

function histogramSeries({edges, series, logarithmic}) {
  const byNode = series.length > unique(series.map(one => one.run)).length;
  return series.map(({run, node, events, counts}, index) => ({
    name: byNode ? [runs.length > 1 && runs[run].name, node].filter(Boolean).join(': ') : runs[run].name,
    colour: byNode ? colourAt(index) : runs[run].colour,
    points: counts.map((count, bin) => {
      const [low, high] = [edges[bin], edges[bin + 1]];
      return {x: logarithmic ? Math.sqrt(low * high) : (low + high) / 2, low, high,
              y: count / events, error: Math.sqrt(count) / events};
    }),
  }));
}

function histogramPlot(histogram) {
  const {name, unit, meaning, selection, edges, logarithmic, whole} = histogram;
  const series = histogramSeries(histogram);
  const heights = series.flatMap(({points}) => points.map(point => point.y)).filter(y => y > 0).sort((a, b) => a - b);
  const peaked = heights.at(-1) > 20 * heights[heights.length >> 1];
  const outside = sum(histogram.series.map(one => one.outside));
  const share = outside / (outside + sum(histogram.series.flatMap(one => one.counts)));
  const floor = heights[0] / 2;
  const draw = (label, colour, points) => outline(label, colour, points.map(point => (
    peaked && point.y === 0 ? {...point, y: floor, about: `${label}: none`} : point)));
  const plot = heights.length > 0 && binnedPlot({
    title: name, series, draw,
    remark: [selection, outside > 0 && `${formatNumber(100 * share, 2)}% outside`].filter(Boolean).join('; '),
    x: {title: axisTitle(name, unit), logarithmic, min: edges[0], max: edges.at(-1),
        ticks: whole ? {precision: 0} : {}},
    y: {title: 'entries / event / bin', logarithmic: peaked, min: peaked ? floor : 0},
  });
  if (plot) plot.firstChild.title = meaning;
  return plot;
}

function distributionsSection() {
  const groups = groupBy(report.histograms, ({table: name}) => TABLE_TITLES.get(name) ?? name);
  const isCut = runs.some(run => run.about.events - run.about.failed_events > report.events);
  return groups.size > 0 && [
    isCut && note(`From the first ${formatNumber(report.events)} events; --events changes that.`),
    [...groups].map(([title, all]) => {
      const rest = all.filter(histogram => !histogram.shown);
      return [element('h3', {}, title), plotGrid(all.filter(histogram => histogram.shown).map(histogramPlot)),
              rest.length > 0 && folded(`${rest.length} more columns`, () => plotGrid(rest.map(histogramPlot)))];
    }),
  ];
}
