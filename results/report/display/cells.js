// A calorimeter's cells in eta and phi, coloured by the clusters that share them.

// Without greys, which are for cells in no cluster.
const CLUSTER_COLOURS = [
  '#1f77d0',
  '#d62718',
  '#f59e00',
  '#832db6',
  '#2a9d3f',
  '#e0459c',
  '#00a6b8',
  '#96552f',
];
const LEAST_SHARE = 0.01; // a smaller one does not make a cell shared

// Each cluster takes the colour that was last used furthest away, as seen going along eta.
function colourClusters(clusters) {
  const RECENT = 200;
  const sorted = [...clusters].sort((a, b) => a.eta - b.eta);
  sorted.forEach((cluster, index) => {
    const room = new Map(CLUSTER_COLOURS.map(colour => [colour, Infinity]));
    for (const {eta, phi, colour} of sorted.slice(Math.max(0, index - RECENT), index)) {
      const distance = Math.hypot(eta - cluster.eta, wrapAngle(phi - cluster.phi));
      room.set(colour, Math.min(room.get(colour), distance));
    }
    [cluster.colour] = [...room].reduce((best, next) => (next[1] > best[1] ? next : best));
  });
}

// Opaque, so that layers behind each other do not mix into the colour of some other cluster.
function paler(colour, strength) {
  const channel = at => Math.round(255 - strength * (255 - parseInt(colour.slice(at, at + 2), 16)));
  return `rgb(${channel(1)}, ${channel(3)}, ${channel(5)})`;
}

// From a quarter at 10 MeV to full strength at 3 GeV, by the logarithm.
const strengthOf = et => Math.max(0.25, Math.min(1, 0.85 + 0.3 * Math.log10(Math.abs(et))));

const visibleShares = cell => cell.shares.filter(({share}, i) => i === 0 || share >= LEAST_SHARE);
const isShared = cell => visibleShares(cell).length > 1;
const widthsOf = ({eta_width, phi_width}) => [
  eta_width ?? phi_width ?? 0.02,
  phi_width ?? eta_width ?? 0.02,
];

function cellBox(cell, at) {
  const [etaWidth, phiWidth] = widthsOf(cell);
  const least = Math.abs(cell.et) > 1 ? 5 : 2; // pixels, so that a hot crystal is not overlooked
  const width = Math.max(least, etaWidth * at.xScale);
  const height = Math.max(least, phiWidth * at.yScale);
  return [at.x(cell.eta) - width / 2, at.y(cell.phi) - height / 2, width, height];
}

// A shared cell is cut into stripes as wide as its shares, and has a dark frame.
function paintCell(ctx, cell, at) {
  const [left, top, width, height] = cellBox(cell, at);
  if (left > at.width || top > at.height || left + width < 0 || top + height < 0) return;
  const shares = visibleShares(cell);
  const total = sum(shares.map(({share}) => share));
  let edge = left;
  for (const {cluster, share} of shares.length ? shares : [{}]) {
    const stripe = shares.length > 1 ? (width * share) / total : width;
    ctx.fillStyle = paler(cluster?.colour ?? GREY, strengthOf(cell.et));
    ctx.fillRect(edge, top, stripe, height);
    edge += stripe;
  }
  const size = Math.min(width, height);
  if (shares.length < 2 && !(at.isZoomed && size > 12)) return;
  ctx.strokeStyle = shares.length > 1 ? INK : 'white';
  ctx.lineWidth = Math.min(1, size / 14);
  ctx.strokeRect(left + 0.5, top + 0.5, width - 1, height - 1);
}

const clusterEnergies = ({energy, et}) => quantities(['E', energy, 'GeV'], ['ET', et, 'GeV']);

function describeCell(cell, word) {
  const MOST = 4;
  const rest = cell.shares.length - MOST;
  return [
    bold(`${word} ${cell.cell}, in ${cell.layer}`),
    clusterEnergies(cell),
    direction(cell),
    ...cell.shares
      .slice(0, MOST)
      .map(({cluster, share}) => [
        chip(cluster.colour),
        `${formatNumber(100 * share, 3)}% to cluster ${cluster.cluster} `,
        `(${clusterEnergies(cluster)})`,
      ]),
    rest > 0 && `and ${counted(rest, 'smaller share')}`,
    cell.shares.length === 0 && 'in no cluster',
  ].filter(Boolean);
}

// Outlines all the cells of a cluster.
function highlightCluster(ctx, cells, cluster, at) {
  ctx.lineWidth = 0.7;
  for (const cell of cells)
    if (visibleShares(cell).some(share => share.cluster === cluster))
      ctx.strokeRect(...cellBox(cell, at));
}

// Where layers lie behind each other, the cell with the most ET for its area is on top.
function cellLayer(unsorted, word) {
  const density = cell => Math.abs(cell.et) / widthsOf(cell).reduce((a, b) => a * b);
  const cells = unsorted
    .map(cell => [density(cell), cell])
    .sort(([a], [b]) => a - b)
    .map(([, cell]) => cell);
  return {
    paint: (ctx, at) => cells.forEach(cell => paintCell(ctx, cell, at)),
    pick: (x, y, at) =>
      nearest(cells, 3, cell => {
        const [left, top, width, height] = cellBox(cell, at);
        return Math.max(0, left - x, x - left - width, top - y, y - top - height);
      }),
    highlight(ctx, cell, at) {
      highlightCluster(ctx, cells, cell.shares[0]?.cluster, at);
      ctx.lineWidth = 2.5;
      ctx.strokeRect(...cellBox(cell, at));
    },
    describe: cell => describeCell(cell, word),
  };
}

const describeCluster = cluster => [
  [chip(cluster.colour), bold(`cluster ${cluster.cluster}`)],
  clusterEnergies(cluster),
  direction(cluster),
];

// The clusters' centres would hide the cells of the whole view, so they wait for a zoom.
const centreLayer = (clusters, cells) => ({
  paint(ctx, at) {
    ctx.strokeStyle = 'white';
    for (const {eta, phi, colour} of at.isZoomed ? clusters : []) {
      ctx.fillStyle = colour;
      ctx.beginPath();
      traceCircle(ctx, at.x(eta), at.y(phi), 3);
      ctx.fill();
      ctx.stroke();
    }
  },
  pick: (x, y, at) =>
    at.isZoomed && nearest(clusters, 4, ({eta, phi}) => Math.hypot(at.x(eta) - x, at.y(phi) - y)),
  highlight: (ctx, cluster, at) => highlightCluster(ctx, cells, cluster, at),
  describe: describeCluster,
});
