// Reads an event that event.sql gave, and joins its tables into trackers, calorimeters and jets.

// Rows whose `needed` columns are not all numbers cannot be drawn, and are left out.
function readTables(run, index) {
  const id = `run-${runs.indexOf(run)}-event-${index}`;
  const tables = JSON.parse(document.getElementById(id).textContent);
  return (name, ...needed) => {
    const [names, ...rows] = tables[name];
    return rows
      .map(values => {
        const row = {};
        names.forEach((column, i) => (row[column] = values[i]));
        return row;
      })
      .filter(row => needed.every(column => Number.isFinite(row[column])));
  };
}

const inputsOf = node => node.inputs.split(' ').filter(Boolean);
const nodeNamed = (run, name) => run.nodes.find(node => node.node === name);

// The node, its first input, that one's first input and so on, up to the source.
function lineage(run, name) {
  const node = nodeNamed(run, name);
  return node ? [node, ...lineage(run, inputsOf(node)[0])] : [];
}

const sourceOf = (run, name) => lineage(run, name).at(-1).node;
// Two tables' row numbers fit each other only if the same node gave them.
const MAKERS = ['selection', 'refit', 'grow', 'split', 'kinematics', 'pf_clusters', 'jets'];
const makerOf = (run, name) => lineage(run, name).find(node => MAKERS.includes(node.module));
const originOf = (run, name) => ({source: sourceOf(run, name), maker: makerOf(run, name)});

const tablesByNode = rows => [...groupBy(rows, row => row.node)];
const indexBy = (rows, key) => new Map(rows.map(row => [row[key], row]));
const wrapAngle = phi => phi - 2 * Math.PI * Math.round(phi / (2 * Math.PI));

// Of the nodes' tables that `origin` traces to the same place as `node`, the longest.
function relatedRows(run, tables, node, origin) {
  return tables
    .filter(([other]) => origin(run, other) === origin(run, node))
    .reduce((longest, [, rows]) => (rows.length > longest.length ? rows : longest), []);
}

// One for each node that has tracks, and for each source that has only hits.
function trackersOf(run, read) {
  const hits = tablesByNode(read('hits', 'x', 'y', 'z'));
  const tracks = tablesByNode(read('tracks', 'eta', 'phi'));
  const [members, owners] = [
    tablesByNode(read('track_hits')),
    tablesByNode(read('track_vertices')),
  ];
  const vertices = tablesByNode(read('vertices', 'z'));
  const tracked = tracks.map(([node]) => sourceOf(run, node));
  const bare = unique(hits.map(([node]) => sourceOf(run, node))).filter(
    source => !tracked.includes(source),
  );
  return [...tracks, ...bare.map(source => [source, []])].map(([node, ownTracks]) => {
    const ownHits = relatedRows(run, hits, node, sourceOf);
    const hitsByNumber = indexBy(ownHits, 'hit');
    const lists = indexBy(relatedRows(run, members, node, makerOf), 'track');
    const ownVertices = indexBy(relatedRows(run, owners, node, makerOf), 'track');
    for (const track of ownTracks) {
      const numbers = lists.get(track.track)?.hits.split(',') ?? [];
      track.hits = numbers.map(number => hitsByNumber.get(Number(number))).filter(Boolean);
      track.vertex = ownVertices.get(track.track)?.vertex;
    }
    return {
      node,
      ...originOf(run, node),
      hits: ownHits,
      tracks: ownTracks,
      vertices: relatedRows(run, vertices, node, makerOf),
    };
  });
}

// One for each node that has clusters. A cell gets its `shares`, {cluster, share}, largest first.
function calorimetersOf(run, read, prefix, title, cellWord) {
  const cells = tablesByNode(read(`${prefix}_cells`, 'energy', 'eta', 'phi'));
  const shares = tablesByNode(read(`${prefix}_shares`, 'share'));
  const clusters = tablesByNode(read(`${prefix}_clusters`, 'et', 'eta', 'phi'));
  const clustered = clusters.map(([node]) => sourceOf(run, node));
  const bare = cells.filter(([node]) => !clustered.includes(sourceOf(run, node)));
  return [...clusters, ...bare.map(([node]) => [node, []])].map(([node, ownClusters]) => {
    const ownCells = relatedRows(run, cells, node, sourceOf).map(cell =>
      Object.assign({}, cell, {
        phi: wrapAngle(cell.phi),
        et: cell.energy / Math.cosh(cell.eta),
        shares: [],
      }),
    );
    const cellsByName = indexBy(ownCells, 'cell');
    const clustersByNumber = indexBy(ownClusters, 'cluster');
    for (const row of relatedRows(run, shares, node, makerOf).sort((a, b) => b.share - a.share)) {
      const cluster = clustersByNumber.get(row.cluster);
      if (cluster) cellsByName.get(row.cell)?.shares.push({cluster, share: row.share});
    }
    return {node, ...originOf(run, node), title, cellWord, clusters: ownClusters, cells: ownCells};
  });
}

// One for each node that has jets, with the origins of the tables that they were made of.
function jetsOf(run, read) {
  const originsOf = name => {
    const maker = makerOf(run, name);
    return maker?.module === 'jets' ? inputsOf(maker).flatMap(originsOf) : [originOf(run, name)];
  };
  return tablesByNode(read('jets', 'pt', 'eta', 'phi')).flatMap(([node, jets]) => {
    const maker = makerOf(run, node);
    const radius = run.cuts.find(cut => cut.node === maker?.node && cut.name === 'radius')?.value;
    return radius ? [{node, origins: originsOf(node), radius, jets}] : [];
  });
}

function readEvent(run, index) {
  const read = readTables(run, index);
  return {
    ...read('about')[0],
    keys: read('keys'),
    decisions: read('decisions'),
    trackers: trackersOf(run, read),
    calorimeters: [
      ...calorimetersOf(run, read, 'calo', 'Topological clusters', 'cell'),
      ...calorimetersOf(run, read, 'pf', 'Particle-flow clusters', 'rechit'),
    ],
    jets: jetsOf(run, read),
  };
}
