// The views in eta and phi: each calorimeter, and tracks, with the jets that were made of them.

const labelLayer = clusters => ({
  paint: (ctx, at) => labelHardest(ctx, clusters, cluster => cluster.et, 0.15, at),
  pick: () => null,
});

// For objects whose cells or hits are not at hand. A circle's area is proportional to `sizeOf`.
function bubbleLayer(objects, sizeOf, colourOf, describe) {
  const most = largest(objects, sizeOf);
  const radius = object => Math.max(1.5, 16 * Math.sqrt(Math.abs(sizeOf(object)) / most) || 0);
  const trace = (ctx, object, at) => {
    ctx.beginPath();
    traceCircle(ctx, at.x(object.eta), at.y(object.phi), radius(object));
  };
  return {
    paint(ctx, at) {
      for (const object of objects) {
        ctx.fillStyle = `${colourOf(object)}99`;
        trace(ctx, object, at);
        ctx.fill();
      }
    },
    pick: (x, y, at) =>
      nearest(
        objects,
        1,
        object => Math.hypot(at.x(object.eta) - x, at.y(object.phi) - y) / (radius(object) + 3),
      ),
    highlight(ctx, object, at) {
      trace(ctx, object, at);
      ctx.stroke();
    },
    describe,
  };
}

// `chosen` is the name of the one layer of cells to draw, if any.
function calorimeterPanel({node, source, maker, title, cellWord, clusters, cells}, chosen) {
  colourClusters(clusters);
  const panel = {
    source,
    maker,
    title: `${title} (${node})`,
    clusters,
    objects: [...clusters, ...cells],
  };
  if (cells.length === 0)
    return {
      ...panel,
      remark: counted(clusters.length, 'cluster'),
      legend: ['clusters, with an area that grows as their ET'],
      layers: [
        bubbleLayer(
          clusters,
          cluster => cluster.et,
          cluster => cluster.colour,
          describeCluster,
        ),
      ],
    };
  const drawn = cells.filter(cell => !chosen || cell.layer === chosen);
  const owners = chosen
    ? unique(drawn.flatMap(cell => cell.shares.map(share => share.cluster)))
    : clusters;
  const swatch = (kind, background) =>
    element('span', {
      class: `chip ${kind}`,
      style: `background: linear-gradient(90deg, ${background})`,
    });
  const [first, second] = CLUSTER_COLOURS;
  return {
    ...panel,
    clusters: owners,
    remark: [
      counted(owners.length, 'cluster'),
      counted(drawn.length, cellWord),
      `${formatNumber(drawn.filter(isShared).length)} shared`,
    ].join(', '),
    legend: [
      [swatch('wide', `${paler(first, strengthOf(0))}, ${first}`), 'ET, 10 MeV to 3 GeV'],
      [swatch('wide framed', `${first} 65%, ${second} 65%`), 'shared'],
      drawn.some(cell => cell.shares.length === 0) && [chip(paler(GREY, 0.6)), 'in no cluster'],
    ],
    layers: [cellLayer(drawn, cellWord), centreLayer(owners, drawn)],
  };
}

const trackPanel = ({node, source, maker, tracks}) => ({
  source,
  maker,
  isDrawnElsewhere: tracks.some(track => track.hits.length > 0),
  title: `High-purity tracks (${node})`,
  remark: counted(tracks.length, 'track'),
  objects: tracks,
  legend: [[chip(PRIMARY), 'of the primary vertex'], [chip(OTHER), 'others'], 'area grows as pT'],
  layers: [bubbleLayer(tracks, track => track.pt, trackColour, describeTrack)],
});

// Jets go on the panels of what they were made of; failing that, on others of the same source.
function panelsWithJets({trackers, calorimeters, jets}, chosenLayer) {
  const panels = [
    ...calorimeters.map(one =>
      calorimeterPanel(one, chosenLayer?.source === one.source && chosenLayer.layer),
    ),
    ...trackers.filter(one => one.tracks.length > 0).map(trackPanel),
  ].map(panel => ({...panel, jets: []}));
  for (const set of jets)
    for (const {source, maker} of set.origins) {
      if (!panels.some(panel => panel.source === source))
        panels.push({
          source,
          title: `Jets (${source})`,
          objects: [],
          legend: [],
          layers: [],
          jets: [],
        });
      const related = panels.filter(panel => panel.source === source);
      const own = related.filter(panel => panel.maker === maker);
      for (const panel of own.length ? own : related) panel.jets = unique([...panel.jets, set]);
    }
  return panels.filter(panel => panel.jets.length > 0 || !panel.isDrawnElsewhere);
}

// All have the same axes and the same zoom, so that what lies behind what can be seen.
function etaPhiViews(event, chosenLayer, zoom) {
  const panels = panelsWithJets(event, chosenLayer);
  const everything = [
    ...panels.map(panel => panel.objects),
    ...event.jets.map(set => set.jets),
  ].flat();
  const furthest = largest(everything, object => object.eta);
  const reach = furthest <= Math.PI ? Math.PI : Math.ceil(furthest);
  const shape = Math.min(2, reach / Math.PI);
  return grid(
    540 * shape,
    panels.map(({title, remark, legend, layers, jets, clusters = []}) =>
      eventView({
        heading: caption(title, remark),
        legend: [...legend, ...jets.map(jetLegend)],
        whole: {x: [-reach, reach], y: [-Math.PI, Math.PI]},
        titles: {x: 'η', y: 'φ [rad]'},
        shape,
        zoom,
        layers: [...layers, ...(jets.length ? jets.map(jetLayer) : [labelLayer(clusters)])],
      }),
    ),
  );
}
