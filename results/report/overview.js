// The tables: runs, metrics, cuts and cutflow.

function runTable() {
  const firstHash = runs[0].about.output_hash;
  return table(
    [
      'Run',
      'Database',
      'Pipeline',
      'Status',
      'Back end',
      'Started (UTC)',
      'Output hash',
      'Events',
      'Events/s',
    ],
    runs.map((run, index) => {
      const {about} = run;
      const same = index > 0 && firstHash && about.output_hash === firstHash ? ' (same)' : '';
      const status = [about.status, about.message].filter(Boolean).join(': ');
      return [
        runName(run),
        `${run.path}:${about.run}`,
        about.pipeline,
        element('span', about.status === 'done' ? {} : {class: 'problem'}, status),
        [about.backend, about.device].filter(Boolean).join(', '),
        about.started,
        (about.output_hash?.slice(0, 12) ?? '–') + same,
        formatNumber(about.events) + (about.simulated ? ' simulated' : ''),
        formatNumber(about.events / about.wall_s, 3),
      ];
    }),
    7,
  );
}

function failedEvents(run) {
  const count = run.about.failed_events;
  const rows = run.failed.map(({event, input, message}) => [event, input, message]);
  const title = `Failed events in ${run.name}: ${formatNumber(count)}`;
  return (
    count > 0 &&
    folded(element('span', {class: 'problem'}, title), () =>
      card(table(['Event', 'Input', 'Cause'], rows)),
    )
  );
}

const warnings = run =>
  run.warnings.map(({node, message}) =>
    element('p', {class: 'problem'}, `Warning in ${run.name}: ${node && `${node}: `}${message}`),
  );

// Runs that did not record their code differ from none.
function codeTable() {
  const builds = run => run.code.map(({name, hash}) => `${name} ${hash}`).join();
  const differs = unique(runs.map(builds).filter(Boolean)).length > 1;
  const rows = runs.flatMap(run =>
    run.code.map(({name, version, hash}) => [runName(run), name, version, hash.slice(0, 12)]),
  );
  const content = () => card(table(['Run', 'Code', 'Version', 'Build'], rows, 4));
  if (differs) return [note('The runs were made by different code.'), content()];
  return rows.length > 0 && folded('Code', content);
}

const runsSection = () => [
  card(runTable()),
  runs.flatMap(warnings),
  codeTable(),
  runs.map(failedEvents),
];

const KIND_TITLES = {ratio: 'rates', mean: 'means', width: 'widths', sum: 'sums'};

// A card with a row for each key and a column for each run.
function comparisonCard(heading, aligned, firstHeadings, describe, format) {
  const rows = aligned.map(cells => [...describe(cells.find(Boolean)), ...cells.map(format)]);
  return (
    rows.length > 0 &&
    card(heading, table([...firstHeadings, ...runs.map(runName)], rows, firstHeadings.length))
  );
}

function metricCards() {
  const aligned = alignRuns('metrics', ({node, name}) => `${node} ${name}`);
  const groups = groupBy(aligned, metrics =>
    ['node', 'kind'].map(field => metrics.find(Boolean)[field]).join(),
  );
  return [...groups.values()].map(group => {
    const {node, kind} = group[0].find(Boolean);
    return comparisonCard(
      caption(node, KIND_TITLES[kind]),
      group,
      ['Metric'],
      ({name, unit}) => [axisTitle(name, unit)],
      metric => (metric ? formatWithError(metric.value, metric.error) : '–'),
    );
  });
}

function lossCard() {
  const SHOWN = 8;
  const byCut = run =>
    [...groupBy(run.losses, ({node, lost_in, cut}) => `${node} ${lost_in} ${cut}`).values()].map(
      rows => ({...rows[0], particles: sum(rows.map(row => row.particles))}),
    );
  const most = cells => Math.max(...cells.map(cell => cell?.particles ?? 0));
  const aligned = align(
    runs.map(byCut),
    ({node, lost_in, cut}) => `${node} ${lost_in} ${cut}`,
  ).sort((a, b) => most(b) - most(a));
  return comparisonCard(
    caption('Lost particles', 'by the cuts that lose most'),
    aligned.slice(0, SHOWN),
    ['Node', 'Cut'],
    ({lost_in, cut}) => [lost_in, cut],
    (loss, i) => (runs[i].losses.length ? formatNumber(loss?.particles ?? 0) : '–'),
  );
}

function decisionCard() {
  const share = ({accepted, events}) =>
    `${formatNumber((100 * accepted) / events, 3)}% of ${formatNumber(events)}`;
  return comparisonCard(
    caption('Accepted events'),
    alignRuns('decisions', ({node}) => node),
    ['Filter'],
    ({node}) => [node],
    row => (row ? share(row) : '–'),
  );
}

function metricsSection() {
  const cards = [...metricCards(), lossCard(), decisionCard()].filter(Boolean);
  return cards.length > 0 && columns(200 + 200 * runs.length, cards);
}

function cutTable(aligned) {
  const rows = aligned.map(cuts => {
    const {node, name, key, unit} = cuts.find(Boolean);
    return [node, name, key, unit, ...cuts.map(cut => (cut ? String(cut.value ?? '∞') : '–'))];
  });
  return element(
    'div',
    {class: 'card tall'},
    table(['Node', 'Parameter', 'Key', 'Unit', ...runs.map(runName)], rows, 4),
  );
}

// A node that a run lacks shows in the graph; its every parameter would only bury the rest.
function cutsDiffer(cuts) {
  const {node} = cuts.find(Boolean);
  const values = cuts
    .filter((cut, i) => runs[i].nodes.some(other => other.node === node) || cut)
    .map(cut => cut?.value);
  return unique(values).length > 1;
}

// Keys of one parameter that changed alike, such as all layer pairs, share a row.
function joinKeys(aligned) {
  const change = cuts => JSON.stringify(cuts.map(cut => cut && [cut.node, cut.name, cut.value]));
  return [...groupBy(aligned, change).values()].map(alike => {
    const keys = alike.map(cuts => cuts.find(Boolean).key);
    const {node, name} = alike[0].find(Boolean);
    const others = runs.some(run =>
      run.cuts.some(cut => cut.node === node && cut.name === name && !keys.includes(cut.key)),
    );
    const key = others || keys.length < 3 ? keys.join(', ') : `all ${keys.length}`;
    return alike[0].map(cut => cut && {...cut, key});
  });
}

function cutsSection() {
  const aligned = alignRuns('cuts', ({node, name, key}) => `${node} ${name} ${key}`);
  const differing = joinKeys(aligned.filter(cutsDiffer));
  return [
    runs.length > 1 &&
      (differing.length
        ? [note('Those that differ.'), cutTable(differing)]
        : note('No cut differs in the nodes that the runs share.')),
    folded(`All ${formatNumber(aligned.length)} values in force`, () => cutTable(aligned)),
    runs.map(run =>
      folded(`Resolved YAML of ${run.name}`, () =>
        element('pre', {class: 'card tall'}, run.about.config),
      ),
    ),
  ];
}

function cutflowCells(run, rows) {
  if (rows.length === 0) return ['–', '', ''];
  const passed = sum(rows.map(row => row.passed));
  const share = passed / sum(rows.map(row => row.tested));
  const bar = element('span', {style: `width: ${100 * share || 0}%; background: ${run.colour}`});
  return [
    formatNumber(passed / (run.about.events - run.about.failed_events)),
    Number.isNaN(share) ? '' : `${(100 * share).toFixed(1)}%`,
    element('span', {class: 'meter'}, bar),
  ];
}

function cutflowTable(node, isChosen) {
  const flows = runs.map(run => run.cutflow.filter(row => row.node === node && isChosen(row.key)));
  const cuts = unique(flows.flat().map(row => row.cut));
  const candidates = flows.flatMap((flow, i) => {
    const first = flow.filter(row => row.cut === flow[0].cut);
    return [
      cutflowCells(
        runs[i],
        first.map(row => ({passed: row.tested})),
      )[0],
      '',
      '',
    ];
  });
  const rows = cuts.map(cut => [
    cut,
    ...flows.flatMap((flow, i) =>
      cutflowCells(
        runs[i],
        flow.filter(row => row.cut === cut),
      ),
    ),
  ]);
  return table(
    ['Cut', ...runs.flatMap(run => [[chip(run.colour), 'left'], 'pass', ''])],
    [['candidates', ...candidates], ...rows],
    1,
  );
}

function cutflowSection() {
  const byNode = groupBy(
    runs.flatMap(run => run.cutflow),
    row => row.node,
  );
  const cards = [...byNode].map(([node, rows]) => {
    const keys = unique(rows.map(row => row.key)).filter(Boolean);
    const ofTruth = runs.some(run =>
      run.nodes.some(row => row.node === node && row.module === 'losses'),
    );
    return card(
      caption(node, ofTruth && 'true doublets and triplets only'),
      withMenus([{label: 'Key', options: ['all', ...keys]}], choice =>
        cutflowTable(node, key => choice === 0 || key === keys[choice - 1]),
      ),
    );
  });
  return (
    cards.length > 0 && [
      note('Candidates left per event after each cut, and the share of those tested that pass it.'),
      columns(220 + 220 * runs.length, cards),
    ]
  );
}
