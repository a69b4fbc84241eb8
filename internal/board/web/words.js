// Names and tones for what the data says, and numbers and times in words.

// A stage is shown by its own name, as in the terminal.
const STAGE_TONES = {
  waiting: 'warn', lapsed: 'bad', claimed: 'busy', ready: 'calm', blocked: 'plain',
  unlanded: 'violet', landed: 'good', done: 'good', archived: 'plain',
};

// The groups that tasks are counted and listed in.
const GROUPS = [
  { id: 'stuck', name: 'Held up', tone: 'warn', stages: ['waiting', 'lapsed'] },
  { id: 'claimed', name: 'Claimed', tone: 'busy', stages: ['claimed'] },
  { id: 'unlanded', name: 'Unlanded', tone: 'violet', stages: ['unlanded'] },
  { id: 'ready', name: 'Ready', tone: 'calm', stages: ['ready'] },
  { id: 'blocked', name: 'Blocked', tone: 'plain', stages: ['blocked'] },
  { id: 'done', name: 'Done', tone: 'good', stages: ['landed', 'done'], latestFirst: true },
  { id: 'archived', name: 'Archived', tone: 'plain', stages: ['archived'], latestFirst: true },
];

const TONES = new Map(Object.entries({
  good: ['verified', 'passed', 'met', 'active', 'high'],
  bad: ['contradicted', 'failed', 'refused', 'low', 'unreadable'],
  warn: ['stale', 'disputed', 'waived', 'reopened', 'lapsed'],
  busy: ['open', 'medium'],
}).flatMap(([tone, statuses]) => statuses.map(status => [status, tone])));

const toneOf = status => TONES.get(status) ?? 'plain';

// A task that was closed without proof never looks like one that has it.
function stageOf(card) {
  const [name, tone] = [capital(card.stage), STAGE_TONES[card.stage]];
  const unproven = card.basis && card.basis !== 'proof' && card.stage !== 'archived';
  return unproven ? [`${name}, ${card.basis}`, 'plain'] : [name, tone];
}

const short = id => id.slice(-7).toLowerCase();
const shortCommit = id => id.slice(0, 12);
// A path or a command at the start of a sentence keeps its case.
const capital = text => text.replace(/^(?!git )[a-z](?=[a-z']*(?:[ ,]|$))/, letter => letter.toUpperCase());
const number = n => n.toLocaleString('en');
const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? '' : 's'}`;
const sum = numbers => numbers.reduce((a, b) => a + b, 0);
const wordsOf = query => query.toLowerCase().split(/\s+/).filter(Boolean);
const elapsed = ms => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

const UNITS = [['year', 31536e6], ['month', 2592e6], ['day', 864e5], ['hour', 36e5], ['minute', 6e4]];

function ago(at) {
  const ms = Date.now() - Date.parse(at);
  const [unit, size] = UNITS.find(([, size]) => Math.abs(ms) >= size) ?? [];
  if (!unit) return 'just now';
  const span = count(Math.floor(Math.abs(ms) / size), unit);
  return ms < 0 ? `in ${span}` : `${span} ago`;
}

const exactly = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });
