// Hits, tracks and vertices, across the beam (x-y) and along it (r-z).

const PRIMARY = COLOURS[1];
const OTHER = COLOURS[0];
const VERTEX = COLOURS[2];
const HIT_COLOURS = new Map([
  [PRIMARY, '#7a1400'],
  [OTHER, '#1a5799'],
]); // darker than their tracks

const radiusOf = ({x, y}) => Math.sqrt(x * x + y * y);
const isPrimary = track => track.vertex === 0;
const trackColour = track => (isPrimary(track) ? PRIMARY : OTHER);

const describeTrack = track => [
  [
    chip(trackColour(track)),
    bold(`track ${track.track}`),
    track.vertex >= 0 && `, of vertex ${track.vertex}`,
  ],
  quantities(['pT', track.pt, 'GeV'], ['charge', track.charge, 'e']),
  direction(track),
  quantities(['tip', track.tip, 'cm'], ['zip', track.zip, 'cm']),
  quantities(['hits', track.n_hits], ['χ² / ndof', track.chi2]),
];

const describeHit = hit => [
  bold(`hit ${hit.hit}, in layer ${hit.layer}`),
  quantities(
    ['x', hit.x, 'cm'],
    ['y', hit.y, 'cm'],
    ['z', hit.z, 'cm'],
    ['r', radiusOf(hit), 'cm'],
  ),
];

const describeVertex = ({vertex, z, error, n_tracks, sum_pt2}) => [
  bold(vertex === 0 ? 'vertex 0, the primary' : `vertex ${vertex}`),
  `z ${formatWithError(z, error)} cm`,
  quantities(['tracks', n_tracks], ['Σ pT²', sum_pt2, 'GeV²']),
];

// Points, {x, y}, as squares of a size that grows once there is room.
const dotLayer = (points, colour, size, describe) => ({
  paint(ctx, at) {
    const side = at.isZoomed ? size + 1.6 : size;
    ctx.fillStyle = colour;
    for (const {x, y} of points) ctx.fillRect(at.x(x) - side / 2, at.y(y) - side / 2, side, side);
  },
  pick: (x, y, at) =>
    nearest(points, 4 ** 2, point => (at.x(point.x) - x) ** 2 + (at.y(point.y) - y) ** 2),
  highlight(ctx, point, at) {
    if (point.path) highlightPath(ctx, point.path, at);
    ctx.beginPath();
    traceCircle(ctx, at.x(point.x), at.y(point.y), 6);
    ctx.stroke();
  },
  describe,
});

function strokePath(ctx, {points}, at) {
  ctx.beginPath();
  for (const {x, y} of points) ctx.lineTo(at.x(x), at.y(y));
  ctx.stroke();
}

function highlightPath(ctx, path, at) {
  ctx.lineWidth = 2;
  strokePath(ctx, path, at);
  ctx.beginPath();
  for (const {x, y} of path.points.slice(1)) traceCircle(ctx, at.x(x), at.y(y), 3);
  ctx.fill();
}

function distanceToPath({points}, x, y, at) {
  let least = Infinity;
  for (let i = 1; i < points.length; i++) {
    const [x0, y0] = [at.x(points[i - 1].x) - x, at.y(points[i - 1].y) - y];
    const [dx, dy] = [at.x(points[i].x) - x - x0, at.y(points[i].y) - y - y0];
    const along = Math.max(0, Math.min(1, -(x0 * dx + y0 * dy) / (dx * dx + dy * dy) || 0));
    least = Math.min(least, (x0 + along * dx) ** 2 + (y0 + along * dy) ** 2);
  }
  return Math.sqrt(least);
}

// The more there are, the fainter each is.
const pathLayer = (paths, colour) => ({
  paint(ctx, at) {
    ctx.strokeStyle = colour;
    ctx.globalAlpha = Math.min(0.85, (at.isZoomed ? 14 : 8) / Math.sqrt(paths.length));
    for (const path of paths) strokePath(ctx, path, at);
  },
  pick: (x, y, at) => nearest(paths, 3, path => distanceToPath(path, x, y, at)),
  highlight: highlightPath,
  describe: path => describeTrack(path.track),
});

// A track runs from its point nearest the beam line through its hits.
function trackerLayers({hits, tracks}, xOf, yOf) {
  const pointOf = (hit, outermost, path) => ({x: xOf(hit), y: yOf(hit, outermost), hit, path});
  const paths = tracks.map(track => {
    const {tip, phi, zip} = track;
    const path = {track};
    const start = {x: tip * Math.sin(phi), y: -tip * Math.cos(phi), z: zip};
    path.points = [start, ...track.hits].map(hit => pointOf(hit, track.hits.at(-1), path));
    return path;
  });
  const used = new Set(tracks.flatMap(track => track.hits));
  const free = hits.filter(hit => !used.has(hit)).map(hit => pointOf(hit, hit));
  const groups = [OTHER, PRIMARY].map(colour => [
    colour,
    paths.filter(({track}) => trackColour(track) === colour),
  ]);
  return [
    dotLayer(free, `${GREY}aa`, 1.2, ({hit}) => describeHit(hit)),
    ...groups.map(([colour, own]) => pathLayer(own, colour)),
    ...groups.map(([colour, own]) =>
      dotLayer(
        own.flatMap(path => path.points.slice(1)),
        HIT_COLOURS.get(colour),
        own.length > 300 ? 1.8 : 2.6,
        ({hit, path}) => [...describeHit(hit), ...describeTrack(path.track)],
      ),
    ),
  ];
}

// Rounded up, so that the axes mostly stay as they are from one event to the next.
function symmetricRange(hits, sizeOf) {
  const reach = 1.02 * largest(hits, sizeOf, 1);
  const step = 10 ** Math.floor(Math.log10(reach)) / 10;
  return [-1, 1].map(sign => sign * step * Math.ceil(reach / step));
}

// `zoomOf` gives the zoom of that name. A track without a field has no pT, and is always drawn.
function trackerViews(tracker, isAlone, minPt, zoomOf) {
  const {node, source, hits, vertices} = tracker;
  const tracks = tracker.tracks.filter(({hits, pt}) => hits.length > 0 && (pt ?? minPt) >= minPt);
  const radii = symmetricRange(hits, radiusOf);
  const legend = () => [
    tracks.some(isPrimary) && [chip(PRIMARY), 'tracks of the primary vertex'],
    tracks.length > 0 && [chip(OTHER), tracks.some(isPrimary) ? 'other tracks' : 'tracks'],
    [chip(GREY), tracks.length ? 'other hits' : 'hits'],
  ];
  // The lower half of the detector is drawn below the beam line, a track by its outermost hit.
  const signedRadius = (hit, outermost) => (outermost.y < 0 ? -1 : 1) * radiusOf(hit);
  const onAxis = vertices.map(vertex => ({x: vertex.z, y: 0, vertex})).reverse();
  const suffix = isAlone ? '' : ` (${node})`;
  const shown = tracks.length < tracker.tracks.length ? `${formatNumber(tracks.length)} of ` : '';
  return element(
    'div',
    {class: 'tracker'},
    eventView({
      heading: caption(`x–y${suffix}`, counted(hits.length, 'hit')),
      legend: legend(),
      whole: {x: radii, y: radii},
      titles: {x: 'x [cm]', y: 'y [cm]'},
      shape: 1,
      zoom: zoomOf(`x–y ${source}`),
      layers: trackerLayers(
        {hits, tracks},
        hit => hit.x,
        hit => hit.y,
      ),
    }),
    eventView({
      heading: caption(
        `r–z${suffix}`,
        `${shown}${counted(tracker.tracks.length, 'high-purity track')}, ` +
          counted(vertices.length, 'vertex', 'vertices'),
      ),
      legend: [...legend(), vertices.length > 0 && [chip(VERTEX), 'vertices']],
      whole: {x: symmetricRange(hits, hit => hit.z), y: radii},
      titles: {x: 'z [cm]', y: 'r, signed as y [cm]'},
      shape: 2,
      zoom: zoomOf(`r–z ${source}`),
      layers: [
        ...trackerLayers({hits, tracks}, hit => hit.z, signedRadius),
        dotLayer(onAxis, VERTEX, 4, ({vertex}) => describeVertex(vertex)),
      ],
    }),
  );
}
