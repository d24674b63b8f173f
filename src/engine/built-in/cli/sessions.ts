import { type Command, Option } from 'commander';
import { exportSession } from '../sessions/export';
import { type Channel, CHANNELS, type Session } from '../sessions/sessions';
import { diffOf } from '../tools/edits/edits';
import { type BuiltInCommandContext, table } from './context';
import { nonEmpty, positiveInteger } from './options';

interface ListOptions {
  readonly channel?: Channel;
  readonly project?: string;
  readonly all?: boolean;
  readonly limit?: number;
}

const LOCAL_TIME = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'short' });

export function addSessions(program: Command, context: BuiltInCommandContext): void {
  const { runtime, print, root, userOnly } = context;
  const group = program
    .command('sessions')
    .description("List and manage the built-in agent's sessions.");
  const find = (id: string): Session => runtime().store.sessions.find(id);
  const printOne = (session: Session): void => print(shown(session), () => lines([session]));

  function list({ channel, project, all, limit }: ListOptions, search?: string): void {
    const { sessions, projects } = runtime().store;
    const found = sessions.list({
      channel,
      search,
      limit,
      project: project === undefined ? undefined : projects.find(project).id,
      includeClosed: all ?? search !== undefined,
    });
    print(found.map(shown), () => lines(found) || 'No sessions.');
  }

  /** Adds a command that changes one session and prints the result. */
  function change(
    usage: string,
    summary: string,
    work: (id: string, text: string) => unknown,
  ): void {
    const command = group.command(usage).description(summary);
    command.action(async (name: string) => {
      userOnly(`sessions ${command.name()}`);
      const session = find(name);
      await work(session.id, command.args.slice(1).join(' '));
      printOne(runtime().store.sessions.byId(session.id) ?? session);
    });
  }

  withFilters(group.command('list', { isDefault: true }))
    .description('List sessions, the latest first.')
    .option('--all', 'closed ones too')
    .action((options: ListOptions) => list(options));
  withFilters(group.command('search <words...>'))
    .description('Find sessions by their titles, requests and answers.')
    .action((words: string[], options: ListOptions) => list(options, words.join(' ')));
  group
    .command('show <id>')
    .description('Print a transcript as Markdown.')
    .action((id: string) => {
      const { store } = runtime();
      const session = find(id);
      const turns = store.turns
        .of(session.id)
        .map((turn) => ({ ...turn, trace: store.turns.steps(turn.id) }));
      print({ ...shown(session), usage: store.usage.of(session.id), turns }, () =>
        exportSession(store, session),
      );
    });
  group
    .command('diff <id>')
    .description('Print the file edits of its last turn that made any.')
    .action((id: string) => {
      const { turns } = runtime().store;
      const turn = turns.of(find(id).id).findLast(({ editedFiles }) => editedFiles > 0);
      const edits = turn ? turns.edits(turn.id) : [];
      print(edits, () => diffOf(edits).trimEnd());
    });
  group
    .command('create [title...]')
    .description('Begin a session in this folder, with no turn yet.')
    .option('--external-id <name>', 'a name of your own to find it by', nonEmpty)
    .action((words: string[], { externalId }: { externalId?: string }) => {
      userOnly('sessions create');
      const title = words.join(' ');
      printOne(runtime().create({ root, cwd: root }, { channel: 'cli', title, externalId }));
    });
  change('rename <id> <title...>', 'Give a session a title.', (id, title) =>
    runtime().store.sessions.rename(id, title),
  );
  change('assign <id> [project]', 'Move a session to a project, or to none.', (id, project) => {
    const { projects } = runtime().store;
    projects.assign(id, project ? projects.find(project).id : null);
  });
  change('close <id>', 'Hide a session until its next turn.', (id) => runtime().close(id));
  change('delete <id>', 'Delete a session permanently.', (id) => runtime().delete(id));
}

function withFilters(command: Command): Command {
  return command
    .addOption(new Option('--channel <name>', 'only those begun there').choices(CHANNELS))
    .option('--project <name>', 'only those of this project, in its order')
    .option('--limit <n>', 'at most this many', positiveInteger);
}

function shown({ externalId, parentTurn, created, updated, ...session }: Session): object {
  const iso = (time: number): string => new Date(time).toISOString();
  return { ...session, external_id: externalId, created: iso(created), updated: iso(updated) };
}

function lines(sessions: readonly Session[]): string {
  return table(
    sessions.map(({ id, updated, channel, title, closed }) => [
      id.slice(0, 8),
      LOCAL_TIME.format(updated),
      channel,
      `${title ?? 'Untitled'}${closed ? '  [closed]' : ''}`,
    ]),
  );
}
