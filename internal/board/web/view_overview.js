// The first view: what needs a person, beside what is moving and what is proven.

const NEEDS = [
  { kind: 'approval', name: 'Approval', tone: 'warn', rest: 'git decapod status' },
  { kind: 'escalation', name: 'Escalation', tone: 'bad', rest: 'git decapod status' },
  { kind: 'conflict', name: 'Conflict', tone: 'violet', rest: 'git decapod conflict list' },
  { kind: 'loop', name: 'Loop', tone: 'busy', rest: 'git decapod todo list --status claimed' },
  { kind: 'lapsed', name: 'Lapsed lease', tone: 'plain', rest: 'git decapod todo list --status open' },
];

const needCount = board => sum(Object.values(board.needs.counts));
const groupCount = (board, group) => sum(group.stages.map(stage => board.stages[stage] ?? 0));

function overviewView(route, board) {
  const total = needCount(board);
  const kinds = NEEDS.filter(({ kind }) => board.needs.counts[kind]);
  const [moving, ...others] = beside(board);
  return [
    heading(total ? `${count(total, 'thing')} need${total === 1 ? 's' : ''} you` : 'Nothing needs you',
      meta(kinds.map(({ kind, name }) => count(board.needs.counts[kind], name.toLowerCase())))),
    h('ul.tiles', { 'aria-label': 'Tasks by status' }, GROUPS.filter(group => group.id !== 'archived').map(group =>
      h('li', h(`a.tile.${group.tone}`, { href: href('tasks', { show: group.id }) }, h('span', group.name), h('strong', number(groupCount(board, group))))))),
    h('div.columns',
      h('div.stack', section('For a person', null, total ? kinds.map(kind => needsOfKind(board, kind)) : allClear(board)), !total && moving),
      h('div.stack', total > 0 && moving, others)),
  ];
}

function allClear(board) {
  const none = sum(Object.values(board.stages)) === 0;
  return h('div.card.clear', mark('good'), h('strong', none ? 'There are no tasks yet' : 'All clear'),
    h('p', 'Approvals, escalations, conflicts, loops and lapsed leases appear here, each with its command.'),
    none && remedy("git decapod todo add 'TITLE'"));
}

function needsOfKind(board, { kind, rest }) {
  const items = board.needs.items.filter(need => need.kind === kind);
  return [items.map(needCard), leftOut(board.needs.counts[kind], items.length, h('code', rest), ' lists them.')];
}

function needCard(need) {
  const { name, tone } = NEEDS.find(({ kind }) => kind === need.kind);
  return h(`article.need.card.${tone}`, { 'data-key': `${need.kind} ${need.id}` },
    h('div.need-head', badge(name, tone), h('h3', need.task ? h('a', { href: taskHref(need.task) }, need.title) : need.title),
      meta(need.task && idOf(need.task), need.who, when(need.at))),
    need.reason && h('p.prose', need.reason),
    need.evidence && h('ul.evidence', need.evidence.map(line => h('li', line))),
    need.diffs?.map((file, i) => fold(file.path, h('code', file.path), i < 3, diff(file.diff))),
    need.more_diffs && h('p.more', `${count(need.more_diffs, 'more file')}, which approve shows before it asks.`),
    h('div.commands', need.commands.map(command => remedy(command.line, command.for))));
}

function beside(board) {
  const some = (cards, stage, end) => [
    h('ul.card.rows', cards.map(card => briefRow(card.id, taskHref(card.id), card.title, end(card), card.who, when(card.at)))),
    leftOut(board.stages[stage], cards.length, h('a', { href: href('tasks', { show: stage }) }, 'See them all')),
  ];
  const { gates, base } = board.health;
  return [
    section('Claimed', null, board.moving ? some(board.moving, 'claimed', card => idOf(card.id)) : empty('Nobody is working on a task.')),
    board.unlanded && section('Done, and not landed', null,
      some(board.unlanded, 'unlanded', card => (card.basis === 'proof' ? mark('good', 'By proof') : statusBadge(card.basis ?? 'done')))),
    section('Gates', h('code', base), gates?.length
      ? h('ul.card.rows', gates.map(gate => briefRow(gate.name, href('gates'), gate.name, statusBadge(gate.status))))
      : empty('No gate is known, so nothing is verified.')),
    board.recent && section('Lately', null, h('ul.card.rows', board.recent.map(event =>
      briefRow(event.commit, event.op.startsWith('todo.') && event.record && taskHref(event.record),
        event.summary || event.op, null, event.summary && h('code', event.op), event.agent, when(event.at))))),
  ];
}
