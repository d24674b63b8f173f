// Makes the sample workspace: a tiny project, and a record that the real `vis` command writes.
import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';

const PLAN = `Links never expire, and one client can create them without limit. This plan fixes both, and
keeps every existing link working.

## Approach

Each link gets an \`expires\` time. \`resolve\` in src/links.js:17 checks it, so no clean-up job is
needed. Creation is limited by a token bucket for each client.

\`\`\`js
export function resolve(code, now = Date.now()) {
  const link = links.get(code);
  return link && link.expires > now ? link.url : null; // 410 Gone
}
\`\`\`

## Limits

| Client | Links a minute | Burst |
| --- | ---: | ---: |
| Anonymous | 10 | 20 |
| With a key | 600 | 100 |

## Done when

- [x] Old links still resolve
- [ ] An expired link answers 410 (todo 2)
- [ ] The limits are in the README
`;

const PROPOSAL = `Owners want to see which of their links are used.

## Approach

Count each redirect in memory, and write the counts out once a minute. A crash loses at most that
minute, which is fine for statistics.

## Not in this plan

Referrers and locations: they are personal data.
`;

const todo = (title, ...fields) => [
  'todo',
  'add',
  title,
  ...fields.flatMap((field) => ['--set', field]),
];

/** Each step is the user's, or the agent's where it starts with `agent`. */
const STEPS = [
  ['rule', 'create', 'No new dependencies without asking'],
  ['agent', 'pin', 'create', 'Codes are case-sensitive, and already in print'],
  [
    'agent',
    'plan',
    'create',
    'Expire links and limit their creation',
    '--brief',
    PLAN,
    '--set',
    'checkpoints=1',
  ],
  ['agent', ...todo('Store an expiry time with each link', 'plan=1', 'phase=1')],
  [
    'agent',
    ...todo('Answer 410 for an expired link', 'plan=1', 'phase=1', 'after=1', 'priority=high'),
  ],
  ['agent', ...todo('Choose the default lifetime', 'plan=1', 'phase=1', 'after=1')],
  ['agent', ...todo('Add a token bucket for each client', 'plan=1', 'phase=2', 'after=2')],
  ['agent', ...todo('Document the limits', 'plan=1', 'phase=2', 'after=4', 'priority=low')],
  todo('Refuse javascript: addresses', 'priority=critical', 'labels=security'),
  todo('Keep the query string when redirecting'),
  ['plan', 'approve', '1'],
  ['agent', 'todo', 'done', '1', 'Added `expires`; old links get none.'],
  ['todo', 'start', '2'],
  [
    'agent',
    'question',
    'ask',
    'How long should a link last by default?',
    '--option',
    '30 days',
    '--option',
    'A year',
    '--set',
    'todo=3',
  ],
  ['agent', 'plan', 'create', 'Count visits for each link', '--brief', PROPOSAL],
  [
    'agent',
    ...todo('Count the visits of each code', 'plan=2', 'phase=1'),
    '--brief',
    '- [ ] A code that was never visited has 0\n- [ ] It has a test',
  ],
  [
    'agent',
    ...todo('Say in the README what is counted', 'plan=2', 'phase=1', 'labels=docs'),
    '--brief',
    '- [ ] It says that no personal data is kept',
  ],
  [
    'agent',
    ...todo('Count a visit on each redirect', 'plan=2', 'phase=2', 'after=8'),
    '--brief',
    '- [ ] An unknown code is not counted',
  ],
  ['agent', 'plan', 'propose', '2'],
  [
    'doc',
    'create',
    'How codes are made',
    '--brief',
    'A code is the count of links so far, in base 36: see src/links.js:9.',
  ],
  ['message', 'send', 'Will the links that we have printed keep working?'],
  ['agent', 'message', 'reply', '1', 'Yes. They have no `expires`, so they never do. See todo 1.'],
];

/** `project` is Vis's own checkout, built. */
export function makeSample(project, folder, env = process.env) {
  cpSync(join(project, 'sample'), folder, { recursive: true });
  for (const step of STEPS) {
    const byAgent = step[0] === 'agent';
    execFileSync(process.execPath, [join(project, 'dist/vis.js'), ...step.slice(Number(byAgent))], {
      cwd: folder,
      env: { ...env, VIS_ROOT: folder, VIS_ENV: 'main', VIS_SEAT: byAgent ? 'planner' : '' },
    });
  }
}
