// Plots, drawn by Chart.js. A point is {x, y} and may have `error` (in y), `low` and `high` (its
// bin's edges) and `about` (lines for its tooltip).

Object.assign(Chart.defaults, {animation: false, color: '#344054', maintainAspectRatio: false});
Chart.defaults.font.family = 'system-ui, Helvetica, Arial, sans-serif';
Object.assign(Chart.defaults.plugins.legend.labels, {
  usePointStyle: true,
  boxWidth: 8,
  boxHeight: 8,
  padding: 10,
});
Object.assign(Chart.defaults.scale.grid, {color: '#eef0f3', borderColor: '#98a2b3'});

const SYMBOLS = new Map(
  Object.entries({
    pt: 'pT',
    et: 'ET',
    eta: 'η',
    abs_eta: '|η|',
    phi: 'φ',
    theta: 'θ',
    chi2: 'χ² / ndof',
    sum_pt2: 'Σ pT²',
  }),
);

function axisTitle(name, unit) {
  const symbol =
    SYMBOLS.get(name) ??
    name
      .replace('q_over_pt', 'q/pT')
      .split('_')
      .map(word => SYMBOLS.get(word) ?? word)
      .join(' ');
  return unit ? `${symbol} [${unit.replace(/\^?2/, '²').replace(/\^?3/, '³')}]` : symbol;
}

// A logarithmic axis is labelled at powers of ten, and at 2 and 5 times them if there is room.
function keepRoundTicks(scale) {
  const multiples = scale.max / scale.min > (scale.min < 0.01 ? 30 : 400) ? [1] : [1, 2, 5];
  scale.ticks = [];
  for (let power = Math.floor(Math.log10(scale.min)); 10 ** power <= scale.max; power++)
    scale.ticks.push(
      ...multiples
        .map(multiple => ({value: multiple * 10 ** power}))
        .filter(({value}) => value >= scale.min * 0.9999 && value <= scale.max * 1.0001),
    );
}

// Five-digit labels would run into each other.
function tickLabel(value) {
  const power = Math.log10(value);
  const raised = [...String(power)].map(digit => '⁰¹²³⁴⁵⁶⁷⁸⁹'[digit] ?? '⁻').join('');
  return this.type === 'logarithmic' && Number.isInteger(power) && Math.abs(power) > 3
    ? `10${raised}`
    : formatNumber(value, 6);
}

const barEnds = points => points.flatMap(({y, error}) => [y - (error ?? 0), y + (error ?? 0)]);

function axis({title, logarithmic, ticks, ...rest}) {
  return {
    type: logarithmic ? 'logarithmic' : 'linear',
    title: {display: true, text: title, padding: 2},
    ticks: {
      callback: tickLabel,
      maxRotation: 0,
      includeBounds: false,
      maxTicksLimit: 9,
      ...ticks,
    },
    afterBuildTicks: logarithmic ? keepRoundTicks : undefined,
    ...rest,
  };
}

const errorBars = {
  id: 'errorBars',
  beforeDatasetDraw({ctx, data, scales}, {index, meta: {yScale}}) {
    const dataset = data.datasets[index];
    if (!dataset.withBars) return;
    const across = value => scales.x.getPixelForValue(value);
    const up = value => yScale.getPixelForValue(Math.min(yScale.max, Math.max(yScale.min, value)));
    ctx.save();
    ctx.strokeStyle = dataset.borderColor;
    ctx.lineWidth = 1;
    ctx.beginPath();
    for (const {x, y, error = 0, low = x, high = x} of dataset.data) {
      ctx.moveTo(across(x), up(y - error));
      ctx.lineTo(across(x), up(y + error));
      if (y < yScale.min || y > yScale.max) continue;
      ctx.moveTo(across(low), up(y));
      ctx.lineTo(across(high), up(y));
    }
    ctx.stroke();
    ctx.restore();
  },
};

const markers = (label, colour, data, style = {}) => ({
  label,
  data,
  borderColor: colour,
  backgroundColor: colour,
  pointRadius: 2.2,
  withBars: true,
  ...style,
});
const line = (label, colour, data, style = {}) => ({
  label,
  data,
  borderColor: colour,
  backgroundColor: colour,
  showLine: true,
  borderWidth: 1.5,
  pointRadius: 0,
  pointHitRadius: 4,
  ...style,
});

function describePoint({dataset, raw}) {
  const place =
    raw.low === undefined
      ? formatNumber(raw.x)
      : `${formatNumber(raw.low)} to ${formatNumber(raw.high)}`;
  return (
    raw.about ??
    `${dataset.yAxisID === 'ratio' ? 'ratio' : dataset.label}, ${place}: ${formatWithError(raw.y, raw.error)}`
  );
}

// Charts need their size, so they are drawn only once their figure is on the page.
const waitingPlots = [];
const drawPlots = () => waitingPlots.splice(0).forEach(draw => draw());

function figure(title, remark, height, configuration) {
  const canvas = element('canvas', {role: 'img', 'aria-label': title});
  waitingPlots.push(() => new Chart(canvas, configuration));
  return element(
    'figure',
    {class: 'card'},
    caption(title, remark),
    element('div', {class: 'canvas', style: `height: ${height}px`}, canvas),
  );
}

// Datasets without a label stay out of the legend.
function scatterPlot({title, remark, height = 230, datasets, scales, plugins = []}) {
  const legend = {
    display: datasets.filter(dataset => dataset.label).length > 1,
    labels: {filter: item => item.text},
  };
  return figure(title, remark, height, {
    type: 'scatter',
    data: {datasets},
    options: {scales, plugins: {legend, tooltip: {callbacks: {label: describePoint}}}},
    plugins: [errorBars, ...plugins],
  });
}

// The runs often share their events, so a ratio's bar is the numerator's error alone.
function ratioTo(reference, points) {
  return points.flatMap(point => {
    const base = reference.find(other => other.low === point.low && other.high === point.high);
    return base?.y ? [{...point, y: point.y / base.y, error: Math.abs(point.error / base.y)}] : [];
  });
}

function ratioAxis(ratios) {
  const deviations = ratios.map(point => Math.abs(point.y - 1)).sort((a, b) => a - b);
  const typical = deviations[Math.floor(0.9 * deviations.length)] ?? 0;
  const reach = [0.02, 0.05, 0.1, 0.2, 0.3, 0.5].find(step => 1.1 * typical <= step) ?? 1;
  return axis({
    title: 'ratio',
    stack: 'panels',
    stackWeight: 1,
    min: 1 - 1.3 * reach,
    max: 1 + 1.9 * reach,
    afterBuildTicks: scale => (scale.ticks = [1 - reach, 1, 1 + reach].map(value => ({value}))),
    ticks: {autoSkip: false},
    grid: {color: ({tick}) => (tick?.value === 1 ? '#c5cbd5' : '#eef0f3')},
  });
}

const panelDivider = {
  id: 'panelDivider',
  beforeDatasetsDraw({ctx, chartArea, scales}) {
    ctx.fillStyle = '#98a2b3';
    ctx.fillRect(chartArea.left, scales.ratio.top, chartArea.width, 1);
  },
};

// Binned series, {name, colour, points, node}. Those of later runs get a panel with their ratios to
// the first series of the same node, if there are any.
function binnedPlot({title, remark, series, x, y, draw = markers}) {
  const datasets = series.map(({name, colour, points}) => draw(name, colour, points));
  const ratios = series.flatMap(one => {
    const first = series.find(other => other.node === one.node);
    const points = first === one ? [] : ratioTo(first.points, one.points);
    return points.length ? [markers(undefined, one.colour, points, {yAxisID: 'ratio'})] : [];
  });
  if (ratios.length === 0)
    return scatterPlot({title, remark, datasets, scales: {x: axis(x), y: axis(y)}});

  const ratio = ratioAxis(ratios.flatMap(dataset => dataset.data));
  for (const dataset of ratios)
    dataset.pointRadius = ({raw}) => (raw?.y >= ratio.min && raw.y <= ratio.max ? 1.6 : 0);
  return scatterPlot({
    title,
    remark,
    height: 310,
    plugins: [panelDivider],
    datasets: [...datasets.map(dataset => ({...dataset, yAxisID: 'y'})), ...ratios],
    scales: {
      x: axis(x),
      ratio: {...ratio, axis: 'y'},
      y: axis({...y, stack: 'panels', stackWeight: 2.6}),
    },
  });
}
