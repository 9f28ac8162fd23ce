// The event display: hits and tracks in x-y and r-z, clusters in eta-phi.

const GAP = {x: NaN, y: NaN}; // lifts the pen between the tracks of one dataset

// The dots are too many to be Chart.js points, each with its tooltip.
const dots = points => ({
  id: 'dots',
  beforeDatasetsDraw({ctx, scales: {x, y}}) {
    ctx.fillStyle = '#47546799';
    for (const point of points)
      ctx.fillRect(x.getPixelForValue(point.x) - 0.6, y.getPixelForValue(point.y) - 0.6, 1.2, 1.2);
  },
});

// A track runs from its point nearest the beam line through its hits.
function trackPaths({hits, tracks}) {
  const hitsByNumber = new Map(hits.map(hit => [hit.hit, hit]));
  return tracks
    .filter(track => track.hits)
    .map(track => ({
      track,
      points: [
        {x: track.tip * Math.sin(track.phi), y: -track.tip * Math.cos(track.phi), z: track.zip},
        ...track.hits
          .split(',')
          .map(number => hitsByNumber.get(Number(number)))
          .filter(Boolean),
      ],
    }));
}

const aboutTrack = ({track, pt, eta, phi}) => `track ${track}: pT ${pt} GeV, η ${eta}, φ ${phi}`;

function trackLines(paths, project) {
  const lines = (label, colour, borderWidth, isChosen) =>
    line(
      label,
      colour,
      paths
        .filter(({track}) => isChosen(track))
        .flatMap(({track, points}) => [
          ...points.map(point => ({...project(point, points.at(-1)), about: aboutTrack(track)})),
          GAP,
        ]),
      {borderWidth, pointHitRadius: 2},
    );
  const faint = paths.length > 200 ? '55' : 'cc';
  return [
    lines('from the primary vertex', colourAt(1), 1, track => track.vertex === 0),
    lines('other tracks', colourAt(0) + faint, 0.7, track => track.vertex !== 0),
  ];
}

function trackerViews(event) {
  const paths = trackPaths(event);
  const radius = ({x, y}) => Math.hypot(x, y);
  const reach = size => 1.05 * event.hits.reduce((most, hit) => Math.max(most, size(hit)), 0);
  const around = (title, size) => axis({title, min: -reach(size), max: reach(size)});
  const across = ({x, y}) => ({x, y});
  // The lower half of the detector is drawn below the beam line, a track by its outermost hit.
  const along = (point, outermost = point) => ({
    x: point.z,
    y: outermost.y < 0 ? -radius(point) : radius(point),
  });
  const vertices = markers(
    'vertices',
    colourAt(2),
    event.vertices.map(({vertex, z}) => ({x: z, y: 0, about: `vertex ${vertex}: z ${z} cm`})),
    {withBars: false, pointRadius: 2},
  );
  return element(
    'div',
    {class: 'display'},
    scatterPlot({
      title: 'x–y',
      remark: `${formatNumber(event.hits.length)} hits`,
      height: 430,
      datasets: trackLines(paths, across),
      plugins: [dots(event.hits)],
      scales: {x: around('x [cm]', radius), y: around('y [cm]', radius)},
    }),
    scatterPlot({
      title: 'r–z',
      height: 430,
      plugins: [dots(event.hits.map(hit => along(hit)))],
      remark: `${formatNumber(paths.length)} high-purity tracks, ${event.vertices.length} vertices`,
      datasets: [vertices, ...trackLines(paths, along)],
      scales: {
        x: around('z [cm]', hit => Math.abs(hit.z)),
        y: around('r, signed as y [cm]', radius),
      },
    }),
  );
}

// A circle's area is proportional to the transverse energy or momentum.
function etaPhiView(title, objects, quantity, describe, colour) {
  const sizeOf = object => object[quantity];
  const reach = 1.1 * objects.reduce((most, object) => Math.max(most, Math.abs(object.eta)), 1);
  const largest = objects.reduce((most, object) => Math.max(most, Math.abs(sizeOf(object))), 0);
  const circles = (label, shade, members) =>
    markers(
      label,
      shade,
      members.map(object => ({
        x: object.eta,
        y: object.phi,
        size: Math.abs(sizeOf(object)),
        about: describe(object),
      })),
      {
        withBars: false,
        backgroundColor: `${shade}44`,
        borderWidth: 0.8,
        pointHoverRadius: undefined,
        pointRadius: ({raw}) => Math.max(0.8, 20 * Math.sqrt(raw?.size / largest) || 0),
      },
    );
  const negative = objects.filter(object => sizeOf(object) < 0);
  return (
    objects.length > 0 &&
    scatterPlot({
      title,
      height: 340,
      remark: `${formatNumber(objects.length)} in all; area ∝ ${axisTitle(quantity)}, up to ${formatNumber(largest, 3)} GeV`,
      datasets: [
        circles(
          'positive energy',
          colour,
          objects.filter(object => sizeOf(object) >= 0),
        ),
        ...(negative.length ? [circles('negative energy', colourAt(4), negative)] : []),
      ],
      scales: {
        x: axis({title: 'η', min: -reach, max: reach}),
        y: axis({title: 'φ [rad]', min: -Math.PI, max: Math.PI}),
      },
    })
  );
}

// Each node's rows of a table are drawn apart.
function clusterViews(title, clusters, colour) {
  const about = ({cluster, et, eta, phi}) => `cluster ${cluster}: ET ${et} GeV, η ${eta}, φ ${phi}`;
  return [...groupBy(clusters, cluster => cluster.node)].map(([node, rows]) =>
    etaPhiView(`${title} (${node})`, rows, 'et', about, colour),
  );
}

function eventView(run, trackNode) {
  const tracks = run.event.tracks.filter(track => track.node === trackNode);
  const firstNode = rows =>
    rows.filter(row => row.node === (rows.find(other => other.node === trackNode) ?? rows[0]).node);
  const hits = run.event.hits.filter(hit => hit.node === run.event.hits[0].node);
  const lacksHits = hits.length === 0 && tracks.length > 0;
  const clusters = [
    clusterViews('Topological clusters', run.event.calo_clusters, colourAt(6)),
    clusterViews('Particle-flow clusters', run.event.pf_clusters, colourAt(3)),
  ].flat();
  return [
    note(`Event ${run.event.number}; --event chooses another. `, run.event.remark),
    lacksHits &&
      note("To see hits and tracks in x–y and r–z, add `hits` to the pipeline's `store` list."),
    hits.length === 0 &&
      !lacksHits &&
      clusters.length === 0 &&
      note(
        'There is nothing to draw. The display takes hits, tracks, track_hits, vertices, calo_clusters ' +
          "and pf_clusters from the pipeline's `store` list, unless --storage is none.",
      ),
    hits.length > 0 && trackerViews({hits, tracks, vertices: firstNode(run.event.vertices)}),
    element(
      'div',
      {class: 'halves'},
      lacksHits && etaPhiView('High-purity tracks', tracks, 'pt', aboutTrack, colourAt(0)),
      clusters,
    ),
  ];
}

function displaySection() {
  const views = runs
    .filter(run => run.event)
    .flatMap(run => {
      const nodes = unique(run.event.tracks.map(track => track.node));
      if (nodes.length < 2) return [{run, node: nodes[0], title: run.name}];
      return nodes.map(node => ({run, node, title: `${run.name}: ${node}`}));
    });
  return (
    views.length > 0 &&
    withMenus([{label: 'Run', options: views.map(view => view.title)}], choice =>
      eventView(views[choice].run, views[choice].node),
    )
  );
}
