import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { nameOf } from '../../engine/overview/labels';
import {
  addFollowUp,
  commentsOnLandedWork,
  findBranch,
  runToFollowUp,
} from '../../engine/runs/view';
import { Refusal } from '../../engine/system/errors';
import { oneLine } from '../../engine/system/text';
import { onTodo } from '../actions/targets';
import { input } from '../dialogs';
import type { Host } from '../host';
import { visCommand } from '../tools/run-vis';
import { keepTextOnError } from '../unsent-text';
import { onRunCommand } from './pick-run';
import { variablesFor } from './start';
import { assertWritable } from '../folders';

/** Trying work out in a throwaway copy, and asking for more on work that has landed. */
export function registerTrials(host: Host): void {
  async function openTerminal(engine: Engine, name: string, words: string[]): Promise<void> {
    assertWritable(engine);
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

  onTodo(host, 'vis.tryTodo', 'Try', (engine, ref, { attempt }) => {
    const todo = engine.environment.read(ref, 'todo');
    const which = attempt === undefined ? [] : [`--attempt=${attempt}`];
    const words = ['todo', 'try', todo.ref, '--env', engine.environment.name, ...which];
    return openTerminal(engine, nameOf(todo), words);
  });

  onRunCommand(host, 'vis.tryBranch', (engine, run) => {
    const branch = findBranch(engine.workspace.state, run);
    const todo = branch?.jobs.find(({ landed }) => landed?.commit)?.todo;
    if (!branch || !todo) throw new Refusal('Nothing has landed on a branch yet.');
    return openTerminal(engine, branch.name, ['todo', 'try', todo, '--branch', '--env', run.env]);
  });

  onTodo(host, 'vis.followUp', 'Follow Up', async (engine, ref) => {
    const { root, environment, controller } = engine;
    const todo = environment.read(ref, 'todo');
    const run = runToFollowUp(environment, todo);
    const hasComments = commentsOnLandedWork(environment).has(todo.ref);
    const text = await input({
      title: 'Follow Up',
      prompt: `What should change? An agent does it ${run ? 'where this work has landed' : 'in a copy of the project'}.`,
      validateInput: (typed) => (typed.trim() || hasComments ? null : 'Say what should change.'),
    });
    if (text === undefined) return;
    if (run) {
      const variables = await variablesFor(host, engine);
      return keepTextOnError(text, engine.ask('followUp', environment.name, ref, text, variables));
    }
    // With no run to take the agents and options from, the user chooses them.
    const { todos } = await keepTextOnError(text, addFollowUp(controller, ref, text));
    return vscode.commands.executeCommand('vis.giveToAgent', { root, refs: todos });
  });
}
