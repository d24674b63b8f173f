import type { Command } from 'commander';
import { Refusal } from '../../system/errors';
import { counted } from '../../system/text';
import type { Project } from '../sessions/projects';
import { type BuiltInCommandContext, table } from './context';

export function addProjects(
  program: Command,
  { runtime, print, root, userOnly }: BuiltInCommandContext,
): void {
  const group = program
    .command('projects')
    .description('List and manage the projects that group sessions.');
  const printOne = (project: Project): void => print(shown(project), () => lines([project]));

  /** Adds a command that changes one project and prints the result. */
  function change(
    usage: string,
    summary: string,
    work: (id: number, words: string[]) => void,
  ): void {
    const command = group.command(usage).description(summary);
    command.action((name: string) => {
      userOnly(`projects ${command.name()}`);
      const { projects } = runtime().store;
      const project = projects.find(name);
      work(project.id, command.args.slice(1));
      printOne(
        projects.list({ includeArchived: true }).find(({ id }) => id === project.id) ?? project,
      );
    });
  }

  group
    .command('list', { isDefault: true })
    .description('List projects, each with its number of sessions.')
    .option('--all', 'archived ones too')
    .action(({ all }: { all?: boolean }) => {
      const projects = runtime().store.projects.list({ includeArchived: all });
      print(projects.map(shown), () => lines(projects) || 'No projects.');
    });
  group
    .command('show [project]')
    .description("Show a project. By default it is this folder's, which is made if need be.")
    .action((name?: string) => {
      const { projects } = runtime().store;
      printOne(name === undefined ? projects.ensure(root) : projects.find(name));
    });
  group
    .command('create <name...>')
    .description('Make a project.')
    .option('--folder <path>', 'collect the sessions that begin in this folder')
    .action((words: string[], { folder }: { folder?: string }) => {
      userOnly('projects create');
      printOne(runtime().store.projects.create(words.join(' '), folder));
    });
  change('rename <project> <name...>', 'Give a project another name.', (id, words) =>
    runtime().store.projects.rename(id, words.join(' ')),
  );
  change('archive <project>', 'Hide a project.', (id) => runtime().store.projects.archive(id));
  change('restore <project>', 'Show an archived project again.', (id) =>
    runtime().store.projects.archive(id, false),
  );
  change('delete <project>', 'Delete a project. Its sessions stay.', (id) =>
    runtime().store.projects.delete(id),
  );
  change(
    'reorder <project> <sessions...>',
    'Put these sessions first, in this order.',
    (id, names) => {
      const { projects, sessions } = runtime().store;
      const ids = names.map((name) => {
        const session = sessions.find(name);
        if ((session.project ?? id) === id) return session.id;
        throw new Refusal(
          `Session ${name} is in another project. Move it first: vis sessions assign ${name} ${id}`,
        );
      });
      projects.reorder(id, ids);
    },
  );
}

function shown({ sessionCount, ...project }: Project): object {
  return { ...project, session_count: sessionCount };
}

function lines(projects: readonly Project[]): string {
  return table(
    projects.map(({ id, name, archived, sessionCount, root }) => [
      String(id),
      `${name}${archived ? '  [archived]' : ''}`,
      counted(sessionCount, 'session'),
      root ?? '',
    ]),
  );
}
