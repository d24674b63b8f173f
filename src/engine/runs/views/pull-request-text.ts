import type { PullRequestText } from '../../github/body';
import { textField } from '../../record/resource';
import type { Environment } from '../../resources/environment';
import { counted, oneLine } from '../../system/text';
import { paragraphs } from '../model/paragraphs';
import type { Run } from '../model/run';
import { branchView } from './branch-view';
import { withoutLocalPaths } from './local-paths';
import { evidenceOf, jobSection, jobTable, markdownText } from './report';
import type { JobView, RunView } from './run-view';

/** What a maintainer needs to know of a run's branch, over all its runs. */
export function pullRequestOf(run: Run, environment: Environment): PullRequestText {
  const view = branchView(run, environment);
  const landed = view.jobs.filter(({ stage }) => stage === 'landed');
  const todos = landed.filter(({ merges }) => merges === null);
  const missing = view.jobs.filter(({ stage, merges }) => stage !== 'landed' && merges === null);
  const text = (...parts: (string | false | undefined)[]): string =>
    withoutLocalPaths(paragraphs(...parts), environment);
  return {
    title: oneLine(view.title, 200),
    evidence: text(
      `**${view.done} of ${counted(view.total, 'to-do')} landed.** ${checkOf(view, landed)}`,
      evidenceOf(view, '###'),
    ),
    summary: text(
      environment.readIfThere(view.plan)?.body.trim(),
      todos.map(changeLine).join('\n'),
      missing.length > 0 && `Not included:\n\n${missing.map(changeLine).join('\n')}`,
    ),
    issues: text(
      [...new Set(todos.flatMap((job) => issueOf(job, environment) ?? []))]
        .map((issue) => `Closes ${issue}`)
        .join('\n'),
    ),
    testing: text(
      view.check === null
        ? 'No automated check was run.'
        : `The check, \`${oneLine(view.check, 200)}\`, is run on a change merged with the others. The table below has each result.`,
    ),
    details: text(
      '<details>\n<summary>Each to-do, with its agent and its files</summary>',
      jobTable(landed),
      ...landed.map((job) => jobSection(job, false)),
      '</details>',
    ),
  };
}

function checkOf({ check }: RunView, landed: readonly JobView[]): string {
  const unchecked = landed.filter((job) => job.check !== 'passed').length;
  if (unchecked === landed.length && check === null) return 'No check was run.';
  const command = check === null ? '' : `The check is \`${oneLine(check, 200)}\`.`;
  return unchecked > 0
    ? `${command} ${unchecked} of the changes did not land with a pass.`.trim()
    : command;
}

function changeLine({ title, stage, landed }: JobView): string {
  const commit = stage === 'landed' && landed?.commit ? ` (${landed.commit.slice(0, 7)})` : '';
  return `- ${markdownText(oneLine(title, 120))}${commit}`;
}

/** The GitHub issue that a to-do was imported from. Its address also names the repository. */
function issueOf({ todo }: JobView, environment: Environment): string | undefined {
  const resource = environment.resolve(todo);
  const number = resource && /^github\/(\d+)$/.exec(textField(resource, 'imported') ?? '')?.[1];
  if (!resource || !number) return undefined;
  const addresses = ['html_url', 'url'].map((key) => textField(resource, key) ?? '');
  return (
    addresses.find((url) => /^https?:\/\/[\w.-]+\/[\w.-]+\/[\w.-]+\/issues\/\d+$/.test(url)) ??
    `#${number}`
  );
}
