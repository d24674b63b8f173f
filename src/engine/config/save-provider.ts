import { isAlias, isMap, isSeq, parseDocument } from 'yaml';
import { Refusal } from '../system/errors';
import { writeText } from '../system/files';
import type { ProviderConfig } from './config';
import { configPath } from './loader';
import { userSchema } from './schema';
import { readSettings, readSource } from './settings-file';

export interface ProviderEntry extends Pick<ProviderConfig, 'id' | 'api' | 'base_url'> {
  /** The user gave a new key, which one in the file would override. */
  readonly hasNewKey?: boolean;
  readonly models: (string | { name: string; context_window: number })[];
}

/** The providers in the user's file. Refuses if the file is bad. */
export function savedProviders(home: string): ProviderConfig[] {
  const { value, problems } = readSettings(configPath(home), userSchema);
  if (!value) throw new Refusal(problems.join('\n'));
  return value.providers;
}

/**
 * Makes `entry` the first provider in `config.yml`. One with the same id keeps its key, its other settings
 * and those of the models that stay; the rest of the file keeps its text and comments.
 */
export function saveProvider(home: string, entry: ProviderEntry): void {
  const old = savedProviders(home);
  const source = readSource(configPath(home));
  const document = parseDocument(source, { merge: true });
  const written = document.get('providers', true);
  const providers = isSeq(written) ? written : document.createNode<unknown[]>([]);
  if (isMap(written)) providers.add(written);

  const index = old.findIndex(({ id }) => id === entry.id);
  const [existing] = index < 0 ? [] : providers.items.splice(index, 1);
  const node = isMap(existing) ? existing : document.createNode({});
  const listed = node.get('models', true);
  const nodes = isSeq(listed) ? listed.items : [listed];
  const models = entry.models.map((model) => {
    const name = typeof model === 'string' ? model : model.name;
    const at = old[index]?.models.findIndex((each) => each.name === name) ?? -1;
    return at < 0 ? model : ((isAlias(listed) ? undefined : nodes[at]) ?? old[index]?.models[at]);
  });
  const { id, api, base_url, hasNewKey } = entry;
  for (const [key, value] of Object.entries({ id, api, base_url, models }))
    if (value !== undefined) node.set(key, document.createNode(value));
  if (hasNewKey) for (const key of ['api_key', 'api_key_command']) node.delete(key);
  providers.flow = false;
  providers.items.unshift(node);
  document.set('providers', providers);

  const text = document.toString({ lineWidth: 0, flowCollectionPadding: false });
  writeText(configPath(home), source.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text);
}
