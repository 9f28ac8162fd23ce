// The graph of nodes, and the time that each takes.

const BOX = {width: 112, gap: 20, lineHeight: 14, margin: 12};

const timeOf = (run, node) => run.timing.find(row => row.node === node)?.ms;
const formatTime = ms =>
  ms < 0.1 ? `${formatNumber(1000 * ms, 3)} µs` : `${formatNumber(ms, 3)} ms`;

// A node stands right of its inputs and gate, in the lane of the first if that is free from there on.
function placeNodes({nodes, cuts}) {
  const places = new Map();
  const laneEnds = [];
  for (const {node, inputs} of nodes) {
    const gate = cuts.find(cut => cut.node === node && cut.name === 'when')?.value;
    const feeding = [...(inputs ?? '').split(' '), gate]
      .map(name => places.get(name))
      .filter(Boolean);
    const column = Math.max(-1, ...feeding.map(place => place.column)) + 1;
    const ahead = feeding.find(
      place => place.column === column - 1 && laneEnds[place.lane] === place.column,
    );
    const lane = ahead?.lane ?? laneEnds.length;
    laneEnds[lane] = column;
    places.set(node, {node, column, lane, feeding, gate});
  }
  return [...places.values()];
}

function nodeBox(run, node, x, y, height) {
  const ms = timeOf(run, node);
  const slowest = Math.max(...run.nodes.map(other => timeOf(run, other.node) ?? 0));
  const rows = run.rows.find(row => row.node === node)?.per_event;
  const text = (lineNumber, attributes, content) =>
    svgElement(
      'text',
      {x: x + BOX.width / 2, y: y + 2 + BOX.lineHeight * lineNumber, ...attributes},
      content,
    );
  const squeezed =
    node.length > 15 ? {textLength: BOX.width - 8, lengthAdjust: 'spacingAndGlyphs'} : {};
  return [
    svgElement('rect', {
      x,
      y,
      width: BOX.width,
      height,
      rx: 5,
      fill: `hsl(32 100% ${100 - 30 * (ms / slowest || 0)}%)`,
    }),
    text(1, {class: 'name', ...squeezed}, node),
    ms && text(2, {}, formatTime(ms)),
    rows !== undefined &&
      text(3, {class: 'rows'}, `${formatNumber(rows, 3)} ${rows === 1 ? 'row' : 'rows'}`),
  ];
}

function graphOf(run) {
  const places = placeNodes(run);
  const height = 3 * BOX.lineHeight + 8;
  const left = place => 1 + place.column * (BOX.width + BOX.gap);
  const top = place => BOX.margin + place.lane * (height + BOX.margin);
  const edge = (from, to) => {
    const [x0, y0] = [left(from) + BOX.width, top(from) + height / 2];
    const [x1, y1] = [left(to), top(to) + height / 2];
    const bend = BOX.gap / 2;
    const over = top(to) - BOX.margin / 2; // past the boxes between, in the gap above the lane
    const way = to.column === from.column + 1 ? `V${y1}` : `V${over} H${x1 - bend} V${y1}`;
    return svgElement('path', {
      d: `M${x0},${y0} h${bend} ${way} H${x1}`,
      'marker-end': 'url(#arrow)',
      'stroke-dasharray': from.node === to.gate ? '3 2' : 'none',
    });
  };
  const width = Math.max(...places.map(left)) + BOX.width + 1;
  return svgElement(
    'svg',
    {
      viewBox: `0 0 ${width} ${Math.max(...places.map(top)) + height + 2}`,
      style: `max-width: ${width}px; min-width: ${0.7 * width}px`,
    },
    svgElement(
      'marker',
      {id: 'arrow', markerWidth: 5, markerHeight: 5, refX: 5, refY: 2.5, orient: 'auto'},
      svgElement('path', {d: 'M0,0 L5,2.5 L0,5'}),
    ),
    places.map(place => place.feeding.map(from => edge(from, place))),
    places.map(place => nodeBox(run, place.node, left(place), top(place), height)),
  );
}

function timingPlot() {
  const timed = unique(runs.flatMap(run => run.timing.map(row => row.node)));
  const inOrder = unique([
    'read',
    'upload',
    ...runs.flatMap(run => run.nodes.map(row => row.node)),
    ...timed,
  ]);
  const labels = inOrder.filter(node => timed.includes(node));
  return (
    timed.length > 0 &&
    figure('Time per node', 'spans of different streams overlap; read includes simulating', 220, {
      type: 'bar',
      data: {
        labels,
        datasets: runs.map(run => ({
          label: run.name,
          backgroundColor: run.colour,
          maxBarThickness: 40,
          data: labels.map(node => timeOf(run, node)),
        })),
      },
      options: {
        scales: {x: {ticks: {autoSkip: false}}, y: axis({title: 'time per event [ms]'})},
        plugins: {legend: {display: runs.length > 1}},
      },
    })
  );
}

const graphSection = () => [
  runs.map(run => card(caption(run.name, 'time and output rows per event'), graphOf(run))),
  timingPlot(),
];
