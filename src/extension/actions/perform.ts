import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { capitalized, nameOf } from '../../engine/overview/labels';
import { listField, type Resource, type Summary } from '../../engine/record/resource';
import type { Request } from '../../engine/resources/request';
import { type Action, actionsFor } from '../../engine/resources/types/manifest';
import type { Field } from '../../engine/resources/types/type';
import { actionNamed } from '../../engine/resources/validate';
import { showFile, uriOf } from '../files';
import { input, resourceItem, warnModal } from '../dialogs';
import { escapeLabel } from '../escape-label';
import { keepTextOnError } from '../unsent-text';
import { pickRelatedTodos, pickResource } from './pick';

type Answers = Pick<Request, 'text' | 'set'>;

const EMOJI = ['👍', '👎', '🎉', '❤️', '👀', '🤔'];

/**
 * Does an action to a resource, first asking the user for whatever it needs. `shown` is the version
 * on their page. What decides or rewrites is refused if the resource changes before they answer.
 */
export async function perform(
  engine: Engine,
  ref: string,
  word: string,
  shown?: string,
): Promise<void> {
  const { environment, controller } = engine;
  const resource = environment.read(ref);
  const action = actionNamed(environment.type(resource.type), word);
  const decides = action.by === 'user' || action.name === 'update';
  const seen = decides ? (shown ?? environment.version(resource)) : undefined;
  const answers = await ask(engine, resource, action);
  if (!answers) return;
  await keepTextOnError(
    answers.text ?? Object.values(answers.set ?? {}).find((value) => typeof value === 'string'),
    controller.run({ type: resource.type, action: action.name, n: ref, seen, ...answers }),
  );
}

/** The same for those of several resources that can take the action. What it asks, it asks for each. */
export async function performOnAll(
  engine: Engine,
  refs: readonly string[],
  word: string,
): Promise<void> {
  const { environment, controller } = engine;
  if (refs.length === 1 && refs[0]) return perform(engine, refs[0], word);
  const requests: Request[] = [];
  for (const resource of refs.map((ref) => environment.read(ref))) {
    const { type, ref } = resource;
    const action = actionsFor(environment.type(type), resource).find(({ name }) => name === word);
    if (!action) continue;
    const seen = action.by === 'user' ? environment.version(resource) : undefined;
    const answers = await ask(engine, resource, action);
    if (!answers) break;
    requests.push({ type, action: action.name, n: ref, seen, ...answers });
  }
  const typed = requests.flatMap(({ text }) => text ?? []).join('\n\n');
  await keepTextOnError(typed, controller.runAll(requests));
}

/** Makes a resource of any type. One that is mostly prose opens in the text editor. */
export async function create(engine: Engine, typeName: string): Promise<void> {
  const type = engine.environment.type(typeName);
  const title = `New ${type.title}`;
  const text = await input({ title, prompt: escapeLabel(type.abstract) });
  if (!text) return;
  const { path } = await keepTextOnError(
    text,
    engine.controller.run({ type: type.name, action: 'create', text }),
  );
  if (type.view === 'document') await showFile(uriOf(engine, path), Number.MAX_SAFE_INTEGER);
}

async function ask(
  engine: Engine,
  resource: Resource,
  action: Action,
): Promise<Answers | undefined> {
  const title = escapeLabel(`${capitalized(action.word)} ${nameOf(resource)}: ${resource.title}`);
  const words = (text: string | undefined): Answers | undefined => (text ? { text } : undefined);
  switch (action.name) {
    case 'update':
      return askForField(engine, resource);
    case 'react':
      return words(await vscode.window.showQuickPick(EMOJI, { title }));
    case 'reference':
      return words((await pickResource(engine, title))?.ref);
    case 'unreference':
      return words(await vscode.window.showQuickPick(resource.refs, { title }));
    case 'force-delete': {
      const question = `Remove the file of ${nameOf(resource)} for good, and delete its comments?`;
      return (await warnModal(question, undefined, 'Remove')) ? {} : undefined;
    }
    default:
      if (!action.text?.required) return {};
      return words(await chooseOrType(title, listField(resource, 'options')));
  }
}

async function chooseOrType(title: string, options: string[]): Promise<string | undefined> {
  if (options.length === 0) return input({ title });
  const items = options.map((text) => ({ label: escapeLabel(text), text }));
  const item = await vscode.window.showQuickPick(
    [...items, { label: 'Something else…', text: '' }],
    { title },
  );
  return item && (item.text || input({ title }));
}

/** Asks for the new value of one field, and sets it. */
export async function changeField(engine: Engine, ref: string, name: string): Promise<void> {
  const resource = engine.environment.read(ref);
  const answers = await askForField(engine, resource, name);
  if (answers)
    await engine.controller.run({ type: resource.type, action: 'update', n: ref, ...answers });
}

async function askForField(
  engine: Engine,
  resource: Resource,
  name?: string,
): Promise<Answers | undefined> {
  const text: Field = { kind: 'text', help: '' };
  const fields = { title: text, abstract: text, ...engine.environment.type(resource.type).fields };
  const values = { ...resource.data, title: resource.title, abstract: resource.abstract };
  const items = Object.entries<Field>(fields)
    .filter(([, { managed }]) => !managed)
    .map(([label, field]) => {
      const value = [(values as Summary['data'])[label] ?? []].flat().map(String).join(', ');
      return {
        label,
        field,
        value,
        description: escapeLabel(value),
        detail: escapeLabel(field.help),
      };
    });
  const item = name
    ? items.find(({ label }) => label === name)
    : await vscode.window.showQuickPick(items, { title: `Change ${nameOf(resource)}` });
  if (item?.field.namesAgent) return askForAgent(engine, item.label);
  if (item?.field.kind === 'refs' && item.field.of === 'todo') {
    const refs = await pickRelatedTodos(engine, item.field.help, resource, item.label);
    return refs && { set: { [item.label]: refs } };
  }
  const value = item && (await askForValue(engine, item.label, item.field, item.value));
  // A list's own items may hold commas, so one that was only confirmed must not be split again.
  return item && value !== undefined && value !== item.value
    ? { set: { [item.label]: value || null } }
    : undefined;
}

async function askForValue(
  engine: Engine,
  title: string,
  { choices, kind, of, help }: Field,
  value: string,
): Promise<string | undefined> {
  if (choices) return vscode.window.showQuickPick(choices, { title });
  if (kind !== 'ref' || of === undefined) return input({ title, value, prompt: escapeLabel(help) });
  const items = [{ label: 'None', ref: '' }, ...engine.environment.open(of).map(resourceItem)];
  return (await vscode.window.showQuickPick(items, { title }))?.ref;
}

async function askForAgent(engine: Engine, field: string): Promise<Answers | undefined> {
  const agents = (await engine.agents()).map(({ name }) => ({ label: name, name }));
  const picked = await vscode.window.showQuickPick(
    [{ label: "Any of the run's agents", name: null }, ...agents],
    { title: 'The agent that does it in a run' },
  );
  return picked && { set: { [field]: picked.name } };
}
