// Metrics in bins, such as efficiency against pt, and histograms of stored columns.

const MAIN_CURVES = /^(.*efficiency|fake_rate|holes_per_track|(energy_)?(response|resolution))$/;
const TABLE_TITLES = new Map(
  Object.entries({
    tracks: 'Tracks',
    reference_particles: 'Reference particles',
    vertices: 'Vertices',
    calo_clusters: 'Topological clusters',
    calo_cells: 'Topological clusters',
    pf_clusters: 'Particle-flow clusters',
    pf_fractions: 'Particle-flow clusters',
    jets: 'Jets',
    missing_et: 'Missing ET',
  }),
);

const plotGrid = plots => grid(320, plots);

const sameCurve = (a, b) => a.node === b.node && a.name === b.name && a.axis === b.axis;
const filledBins = (run, curve) =>
  run.bins.filter(bin => sameCurve(bin, curve) && ![bin.low, bin.high, bin.value].includes(null));

// A first bin from zero is drawn, on a logarithmic axis, from half its upper edge.
function curvePlot(curve) {
  const {node, name, axis: quantity, unit, kind} = curve;
  const bins = runs.flatMap(run => filledBins(run, curve));
  const widths = bins.map(bin => bin.high - bin.low);
  const logarithmic =
    bins.every(bin => bin.low >= 0) && Math.max(...widths) > 8 * Math.min(...widths);
  const pointOf = ({low, high, value, error}) => {
    const from = logarithmic ? low || high / 2 : low;
    return {
      x: logarithmic ? Math.sqrt(from * high) : (low + high) / 2,
      y: value,
      error,
      low: from,
      high,
    };
  };
  const series = runs
    .map(run => ({name: run.name, colour: run.colour, points: filledBins(run, curve).map(pointOf)}))
    .filter(({points}) => points.length > 0);
  const edges = runs
    .flatMap(run => run.cuts)
    .find(
      cut =>
        cut.node === node && [`${quantity}_edges`, `shower_${quantity}_bins`].includes(cut.name),
    );
  const nearOne = kind === 'ratio' && bins.some(bin => bin.value > 0.75);
  const ends = barEnds(series.flatMap(({points}) => points));
  const [lowest, highest] = [Math.min(...ends), Math.max(...ends)];
  const range = nearOne
    ? {min: Math.max(0, Math.floor(10 * lowest - 0.5) / 10), max: 1.02}
    : {suggestedMin: lowest, suggestedMax: highest, min: kind === 'mean' ? undefined : 0};
  return (
    series.length > 0 &&
    binnedPlot({
      title: `${axisTitle(name)} against ${axisTitle(quantity)}`,
      series,
      x: {
        title: axisTitle(quantity, edges?.unit),
        logarithmic,
        min: Math.min(...bins.map(bin => pointOf(bin).low)),
        max: Math.max(...bins.map(bin => bin.high)),
      },
      y: {title: axisTitle(name, unit), ...range},
    })
  );
}

// A histogram of the module `observables`, or its fraction in each bin. Its outer bins have no edge.
function observedPlot(curve) {
  const {node, name, axis: expression, kind} = curve;
  const setting = field =>
    runs
      .flatMap(run => run.cuts)
      .find(cut => cut.node === node && cut.key === `${name}.${field}`)?.value;
  const series = runs
    .map(run => ({
      name: run.name,
      colour: run.colour,
      points: filledBins(run, curve).map(({low, high, value: y, error}) => {
        return {x: (low + high) / 2, y, error, low, high};
      }),
    }))
    .filter(({points}) => points.length > 0);
  const points = series.flatMap(one => one.points);
  const counts = kind === 'count';
  const all = sum(runs.flatMap(run => run.bins.filter(bin => sameCurve(bin, curve))).map(bin => bin.value));
  const outside = counts ? all - sum(points.map(point => point.y)) : 0;
  return binnedPlot({
    title: name,
    remark: outside > 0 && `${formatNumber((100 * outside) / all, 2)}% outside`,
    series,
    draw: counts ? outline : markers,
    x: {
      title: setting('unit') ? `${expression} [${setting('unit')}]` : expression,
      min: Math.min(...points.map(point => point.low)),
      max: Math.max(...points.map(point => point.high)),
    },
    y: {title: counts ? 'entries / bin' : `fraction with ${setting('fraction')}`, min: 0},
  });
}

const isObserved = name =>
  runs.some(run => run.nodes.some(({node, module}) => node === name && module === 'observables'));

// Of a node's many curves, all but the main ones wait behind a click.
function curvesSection() {
  const all = alignRuns('bins', ({node, name, axis: quantity}) => `${node} ${name} ${quantity}`)
    .map(bins => bins.find(Boolean))
    .filter(curve => runs.some(run => filledBins(run, curve).length > 0));
  return [...groupBy(all, curve => curve.node)].map(([node, ofNode]) => {
    const curves = [...groupBy(ofNode, curve => curve.name).values()].flat();
    if (isObserved(node)) return [element('h3', {}, node), grid(420, curves.map(observedPlot))];
    const main = curves.filter(curve => curves.length <= 6 || MAIN_CURVES.test(curve.name));
    const rest = curves.filter(curve => !main.includes(curve));
    const plots = chosen => grid(420, chosen.map(curvePlot));
    return [
      element('h3', {}, node),
      plots(main),
      rest.length > 0 && folded(`${rest.length} more`, () => plots(rest)),
    ];
  });
}

function outline(name, colour, points) {
  const corners = points.flatMap(point => [
    {...point, x: point.low},
    {...point, x: point.high},
  ]);
  return line(name, colour, corners);
}

function histogramSeries({edges, series, logarithmic}) {
  const byNode = series.length > unique(series.map(one => one.run)).length;
  return series.map(({run, node, events, counts}, index) => ({
    name: byNode
      ? [runs.length > 1 && runs[run].name, node].filter(Boolean).join(': ')
      : runs[run].name,
    node: byNode ? node : undefined,
    colour: byNode ? colourAt(index) : runs[run].colour,
    points: counts.map((count, bin) => {
      const [low, high] = [edges[bin], edges[bin + 1]];
      return {
        x: logarithmic ? Math.sqrt(low * high) : (low + high) / 2,
        low,
        high,
        y: count / events,
        error: Math.sqrt(count) / events,
      };
    }),
  }));
}

function histogramPlot(histogram) {
  const {name, unit, meaning, selection, edges, logarithmic, whole} = histogram;
  const series = histogramSeries(histogram);
  const heights = series
    .flatMap(({points}) => points.map(point => point.y))
    .filter(y => y > 0)
    .sort((a, b) => a - b);
  const peaked = heights.at(-1) > 20 * heights[heights.length >> 1];
  const outside = sum(histogram.series.map(one => one.outside));
  const share = outside / (outside + sum(histogram.series.flatMap(one => one.counts)));
  const floor = heights[0] / 2;
  const draw = (label, colour, points) =>
    outline(
      label,
      colour,
      points.map(point =>
        peaked && point.y === 0 ? {...point, y: floor, about: `${label}: none`} : point,
      ),
    );
  const plot = binnedPlot({
    title: name,
    series,
    draw,
    remark: [selection, outside > 0 && `${formatNumber(100 * share, 2)}% outside`]
      .filter(Boolean)
      .join('; '),
    x: {
      title: axisTitle(name, unit),
      logarithmic,
      min: edges[0],
      max: edges.at(-1),
      ticks: whole ? {precision: 0} : {},
    },
    y: {
      title: 'entries / event / bin',
      logarithmic: peaked,
      min: peaked ? floor : 0,
      max: peaked ? 1.8 * heights.at(-1) : undefined,
    },
  });
  plot.firstChild.title = meaning;
  return plot;
}

function distributionsSection() {
  const filled = report.histograms.filter(({series}) => series.some(one => sum(one.counts) > 0));
  const groups = groupBy(filled, ({table: name}) => TABLE_TITLES.get(name) ?? name);
  const isCut = runs.some(run => run.about.events - run.about.failed_events > report.events);
  return (
    groups.size > 0 && [
      isCut && note(`From the first ${formatNumber(report.events)} events; --events changes that.`),
      [...groups].map(([title, all]) => {
        const rest = all.filter(histogram => !histogram.shown);
        return [
          element('h3', {}, title),
          plotGrid(all.filter(histogram => histogram.shown).map(histogramPlot)),
          rest.length > 0 &&
            folded(`${rest.length} more columns`, () => plotGrid(rest.map(histogramPlot))),
        ];
      }),
    ]
  );
}
