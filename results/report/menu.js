// Trigger menus: the rate and the cost of each path.

function menuCard(run, menu, paths) {
  const time = ms => (ms === null ? '' : formatTime(ms));
  const rows = paths.map(row => [
    row.path === menu ? element('b', {}, menu) : row.path,
    row.prescale ?? 1,
    formatNumber(row.accepted),
    row.alone === null ? '' : formatNumber(row.alone),
    formatWithError(row.rate_hz, row.error_hz),
    row.alone === null ? '' : formatNumber(row.unique_hz),
    time(row.ms_per_event),
    time(row.own_ms_per_event),
  ]);
  const input = run.cuts.find(cut => cut.node === menu && cut.name === 'input_rate').value;
  const events = formatNumber(run.about.events - run.about.failed_events);
  return card(
    caption(
      `${menu} in ${run.name}`,
      `${events} events; ${input ? `${formatNumber(input)} Hz come in` : 'no input_rate is stated'}`,
    ),
    table(
      ['Path', 'Prescale', 'Accepted', 'Alone', 'Rate [Hz]', 'Unique [Hz]', 'Cost', 'Own cost'],
      rows,
      1,
    ),
  );
}

function menuSection() {
  const cards = runs.flatMap(run =>
    [...groupBy(run.trigger_menu, row => row.menu)].map(([menu, paths]) =>
      menuCard(run, menu, paths),
    ),
  );
  return (
    cards.length > 0 && [
      note(
        'The cost is the time of all nodes that a path needs, for each event that comes in. ',
        'Its own cost is that of the nodes that no other path needs.',
      ),
      cards,
    ]
  );
}
