import { Argument, type Command } from 'commander';
import { commitRecord } from '../../host/commit-record';
import { autoPlan, isAuto, setAuto } from '../../resources/settings/auto';
import { search } from '../../resources/search';
import { UsageError } from '../../system/errors';
import { eventLine } from '../output/format';
import { listOf } from '../output/listing';
import { print, printAnswer, refuseToAgents, type Invocation } from '../invocation';
import { seatsOf } from '../output/seats';
import { runCommandsHelp } from '../run-commands';
import { autoText, inboxOf, statusOf } from './status';

/** The commands that span the whole record. */
export function addRecordCommands(program: Command, invocation: Invocation): void {
  const { controller } = invocation;
  const { environment } = controller;
  const word = (usage: string, summary: string): Command =>
    program.command(usage).description(summary);

  word('status', 'Sum up what is open, what is next and who is working.').action(async () =>
    printAnswer(invocation, await statusOf(controller)),
  );
  word('commit [message]', 'Commit the changes in .vis/, and nothing else.').action(
    async (message?: string) => {
      refuseToAgents(invocation, 'commit');
      const commit = await commitRecord(environment.root, message);
      const done = commit && `Committed the record as ${commit.slice(0, 7)}.`;
      print(invocation, { commit }, done ?? 'The record has no changes to commit.');
    },
  );
  word('seats', 'List the agents and their states; start, attach to or stop one.')
    .addHelpText('after', runCommandsHelp('seats'))
    .action(() => printAnswer(invocation, seatsOf(controller)));
  word('inbox', 'Show what waits for you, and what no agent has dealt with.').action(() =>
    printAnswer(invocation, inboxOf(controller)),
  );
  word('search <words...>', 'Find the resources that hold all these words.').action(
    (words: string[]) =>
      printAnswer(invocation, listOf(environment, search(environment, words.join(' ')))),
  );

  word('manifest', 'Describe every type and its actions.').action(() => {
    const manifest = environment.manifest();
    const lines = manifest.types.map(
      ({ name, actions }) => `${name}: ${actions.map((each) => each.word).join(' ')}`,
    );
    print(invocation, manifest, lines.join('\n'));
  });

  word('events', 'Print the event log.')
    .option('--since <id>', 'only the events after this one', '0')
    .action(({ since }: { since: string }) => {
      if (!/^\d+$/.test(since))
        throw new UsageError(`--since takes an event's id, and "${since}" is none.`);
      const events = environment.record.log
        .since(Number(since))
        .filter(({ env }) => env === environment.name);
      print(invocation, events, () => events.map(eventLine).join('\n'));
    });

  word('auto', 'Hand an idle agent the next ready to-do, or stop doing so.')
    .addArgument(new Argument('[switch]').choices(['on', 'off']))
    .option('--plan <n>', 'with "on": hand over the to-dos of this plan alone')
    .action(async (to: string | undefined, { plan }: { plan?: string }) => {
      refuseToAgents(invocation, 'auto');
      const only = plan === undefined ? undefined : environment.read(plan, 'plan');
      if (only && (to !== 'on' || only.type !== 'plan'))
        throw new UsageError('Use: vis auto on --plan N');
      if (to) await setAuto(environment, to === 'on', only?.ref);
      const auto = {
        auto: isAuto(environment),
        ...(autoPlan(environment) && { plan: autoPlan(environment) }),
      };
      print(invocation, auto, `Auto is ${autoText(environment)} in ${environment.name}.`);
    });

  word('env', 'List, create or switch environments, which are separate records in one folder.')
    .addArgument(new Argument('[action]').choices(['list', 'create', 'switch']).default('list'))
    .argument('[name]')
    .action((action: string, name?: string) => environments(invocation, action, name));
}

async function environments(invocation: Invocation, action: string, name?: string): Promise<void> {
  const { workspace } = invocation;
  if (action === 'list' && name !== undefined) throw new UsageError('Use: vis env list');
  if (action !== 'list') {
    refuseToAgents(invocation, `env ${action}`);
    if (name === undefined) throw new UsageError(`Use: vis env ${action} NAME`);
    if (action === 'create') await workspace.record.createEnvironment(name);
    else workspace.switchEnvironment(name);
  }
  const current = workspace.currentEnvironment();
  const all = workspace.record
    .environments()
    .map((each) => ({ name: each, current: each === current }));
  print(invocation, all, all.map((each) => `${each.current ? '*' : ' '} ${each.name}`).join('\n'));
}
