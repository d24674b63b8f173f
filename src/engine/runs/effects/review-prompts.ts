import type { Proposal } from '../../forks/fork';
import { codeBlock, counted, oneLine } from '../../system/text';
import { criteriaOf } from '../../workflow/criteria';
import { numberedCriteria, part } from '../../workflow/hand-over';
import { mention } from '../../workflow/mention';
import { type Attempt, type ComparedWork, hasPassed } from '../model/attempt';
import { warningsOf } from '../model/evidence';
import { paragraphs } from '../model/paragraphs';
import { rivalsOf } from '../model/rivals';
import { comparisonText, withTicksOf } from '../views/comparison';
import { jobView } from '../views/run-view';
import { type AttemptContext, handleOf } from './context';
import { fileList } from './prompts';
import type { RunPrompt } from './record';

const MAX_WARNING_CHARACTERS = 1500;
const MAX_COMPARISON_CHARACTERS = 3000;

export function reviewPrompt(context: AttemptContext, { changes, work }: Proposal): RunPrompt {
  const { run, job, attempt, controller } = context;
  const { environment } = controller;
  const hasCheck = run.options.check !== null;
  const status = hasCheck && hasFailed(attempt, work) ? 'waived' : null;
  const found = warningsOf(attempt, status, hasCheck);
  const warnings = [...found.map(({ text }) => text), ...found.flatMap(({ hunks }) => hunks ?? [])];
  const todo = environment.read(job.todo);
  const n = handleOf(context);
  const files = changes.map(({ path, added, removed }) => `${path} +${added} -${removed}`);
  const text = paragraphs(
    `Review another agent's work on ${mention(environment, todo)}`,
    `If it does what was asked and is sound: \`vis todo accept ${n} "why"\`. To tell the user something that need not hold it up, add \`--note "text"\`. If it has to change: \`vis todo send-back ${n} "what to change"\`.`,
    verified(context, work),
    'Judge also whether its tests would fail if the change were wrong, and whether it changes anything that was not asked for.',
    warnings.length > 0 &&
      `Vis has these warnings about it. Say whether the brief justifies each.\n\n${codeBlock(warnings.join('\n').slice(0, MAX_WARNING_CHARACTERS))}`,
    briefOf(n, withTicksOf(attempt, todo.body)),
    criteriaOf(todo.body).length > 0 &&
      "The ticks are the worker's claims. Nobody has verified them.",
    part('The worker says', attempt.submission?.outcome ?? '', 1000, `vis todo show ${n}`),
    files.length === 0
      ? 'It changes no file.'
      : `It changes ${counted(files.length, 'file')}. Your folder holds the result, and \`vis todo diff ${n}\` prints the diff.\n\n${codeBlock(fileList(files))}`,
  );
  return { line: `todo ${job.n} needs a verdict`, text };
}

function verified({ run, attempt }: AttemptContext, work: string): string {
  const { check } = run.options;
  const merges = 'Vis has verified that it merges cleanly';
  if (check === null) return `${merges}. This run has no check, so no test has been run on it.`;
  const command = `\`${oneLine(check, 300)}\``;
  if (hasFailed(attempt, work))
    return `${merges}. The check, ${command}, does not pass, and the user has accepted that.`;
  return hasPassed(attempt, work)
    ? `${merges}, and that ${command} passes on the result. You need not run that again.`
    : `${merges}. It runs ${command} on the result while you review, and nothing lands unless that passes. You need not run it.`;
}

/** Work that gets to a reviewer with a failed check has been let through by the user. */
function hasFailed({ approved, check, phase }: Attempt, work: string): boolean {
  const isCurrent = phase.is === 'proposed' && check?.merged === phase.proposal.merged;
  return approved.check === work || (isCurrent && check.failure !== null);
}

/** Asks a reviewer to pick one of the attempts that have passed. */
export function comparisonPrompt(context: AttemptContext, compares: ComparedWork): RunPrompt {
  const { run, job, attempt, controller } = context;
  const { environment } = controller;
  const todo = environment.read(job.todo);
  const n = handleOf(context);
  const numbers = rivalsOf(job).flatMap(({ fork, rival }) =>
    fork in compares ? rival.number : [],
  );
  const finalists = jobView(run, job, environment).rivals.filter(({ number }) =>
    numbers.includes(number),
  );
  const { check } = run.options;
  const text = paragraphs(
    `Several agents have each done ${mention(environment, todo)}`,
    `Pick the best of the attempts ${numbers.join(', ')}. \`vis todo diff ${n}\` prints the diff of each, and your folder holds the result of attempt ${attempt.rival?.number}.`,
    `If the best does what was asked and is sound: \`vis todo accept ${n} --attempt NUMBER "why this one"\`. If even that has to change: \`vis todo send-back ${n} --attempt NUMBER "what to change"\`. Either way the others are put aside.`,
    check === null
      ? 'This run has no check, so no test has been run on them.'
      : `Vis has run \`${oneLine(check, 300)}\` on each. You need not run that again.`,
    'Judge also whether their tests would fail if the change were wrong, and whether they change anything that was not asked for. Ticks are claims that nobody has verified.',
    codeBlock(comparisonText(finalists).slice(0, MAX_COMPARISON_CHARACTERS)),
    briefOf(n, todo.body),
  );
  return { line: `todo ${job.n} needs a verdict`, text };
}

function briefOf(handle: string, body: string): string {
  return part('Its brief and criteria', numberedCriteria(body), 2400, `vis todo show ${handle}`);
}
