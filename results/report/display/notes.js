// What the display says of an event: what became of it, and what is not drawn.

const NEEDS_GEOMETRY = ['calo_readout', 'calo_cells', 'pf_rechits', 'pf_fractions'];

// What the run lacks for the display, and how to get it.
function lackNotes({about, display: {lacking, partial}}) {
  const storable = lacking.filter(name => !NEEDS_GEOMETRY.includes(name));
  const listed = storable.map(name => `\`${name}\``).join(', ');
  return [
    storable.length > 0 &&
      note(
        `To see more, add ${listed} to the pipeline's \`store\` list`,
        about.storage === 'none' ? ', and give --storage rows.' : '.',
      ),
    storable.length < lacking.length &&
      note(
        "Cells are drawn only if the event can be computed again from the run's geometry and " +
          'input files, and without --no-rerun.',
      ),
    partial > 0 &&
      note('The `store` list has `when` or `columns`; what they left out is not drawn.'),
  ];
}

function triggerNotes(run, {decisions}) {
  const named = accepted => decisions.filter(one => one.accepted === accepted).map(one => one.node);
  const [accepting, rejecting] = [named(1), named(0)];
  const closed = run.cuts.filter(cut => cut.name === 'when' && rejecting.includes(cut.value));
  return (
    decisions.length > 0 &&
    note(
      accepting.length ? `Accepted by ${accepting.join(', ')}. ` : 'No filter accepted it. ',
      accepting.length > 0 && rejecting.length > 0 && `Not accepted by ${rejecting.join(', ')}. `,
      closed.map(
        ({node, value}) => `The node ${node} did not run, since ${value} did not accept it. `,
      ),
    )
  );
}

function eventNotes(run, number, event) {
  const keys = event.keys.map(({name, value}) => `${name} ${value}`).join(', ');
  const title = `Event ${number}${keys && ` (${keys})`}`;
  if (event.status === 'failed')
    return element('p', {class: 'problem'}, `${title} failed: ${event.message}`);
  const isEmpty = [event.trackers, event.calorimeters, event.jets].flat().length === 0;
  return [
    note(
      `${title}. `,
      run.display.remark,
      ' ',
      isEmpty
        ? 'There is nothing to draw: it has no hits, tracks, jets, or clusters with an η and a φ.'
        : 'Point at an object for its values, drag to zoom, and double-click to see all.',
    ),
    triggerNotes(run, event),
    lackNotes(run),
  ];
}
