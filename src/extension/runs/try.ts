import * as vscode from 'vscode';
import { branchOf, allRuns, type Engine, nameOf, oneLine, Refusal } from '../../engine';
import { input } from '../actions/perform';
import { type CommandArgument, resourceOf } from '../actions/targets';
import type { Host } from '../host';
import { visCommand } from '../tools/run-vis';
import { keepTextOnError } from '../unsent-text';
import { onRunCommand } from './pick-run';
import { variablesFor } from './start';

/** Trying work out in a throwaway copy, and asking for more on work that has landed. */
export function registerTrials(host: Host): void {
  async function openTerminal(engine: Engine, name: string, words: string[]): Promise<void> {
    if (engine.options.readOnly !== undefined) throw new Refusal(engine.options.readOnly);
    const { command, args, env } = visCommand(host, engine);
    const terminal = vscode.window.createTerminal({
      name: `Try ${oneLine(name, 40)}`,
      shellPath: command,
      shellArgs: [...args, ...words, '--keep-open'],
      env: { ...(await variablesFor(host, engine)), ...env },
      isTransient: true,
    });
    terminal.show();
  }

  host.command('vis.tryTodo', async (given: CommandArgument & { attempt?: number }) => {
    const chosen = await resourceOf(host.folders, given, 'Try');
    if (!chosen) return;
    const { environment } = chosen.engine;
    const todo = environment.read(chosen.ref, 'todo');
    const which = given?.attempt === undefined ? [] : [`--attempt=${given.attempt}`];
    const words = ['todo', 'try', todo.ref, '--env', environment.name, ...which];
    await openTerminal(chosen.engine, nameOf(todo), words);
  });

  onRunCommand(host, 'vis.tryBranch', (engine, run) => {
    const branch = branchOf(run, allRuns(engine.workspace.state));
    const todo = branch?.jobs.find(({ landed }) => landed?.commit)?.todo;
    if (!branch || !todo) throw new Refusal('Nothing has landed on a branch yet.');
    return openTerminal(engine, branch.name, ['todo', 'try', todo, '--branch', '--env', run.env]);
  });

  host.command('vis.followUp', async (given: CommandArgument) => {
    const chosen = await resourceOf(host.folders, given, 'Follow Up');
    const prompt = 'What should change? An agent does it where this work has landed.';
    const text = chosen && (await input({ title: 'Follow Up', prompt }));
    if (!chosen || text === undefined) return;
    const { engine, ref } = chosen;
    const variables = await variablesFor(host, engine);
    await keepTextOnError(
      text,
      engine.ask('followUp', engine.environment.name, ref, text, variables),
    );
  });
}
