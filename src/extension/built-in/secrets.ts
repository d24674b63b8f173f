import type * as vscode from 'vscode';

export function secretName(providerId: string): string {
  return `vis.provider.${providerId}`;
}

/** Reads these providers' keys from secret storage, for an engine that runs without the editor. */
export async function providerKeys(
  secrets: vscode.SecretStorage,
  ids: readonly string[],
): Promise<Record<string, string>> {
  const keys = await Promise.all(
    ids.map(async (id) => [id, await secrets.get(secretName(id))] as const),
  );
  return Object.fromEntries(keys.flatMap(([id, key]) => (key ? [[id, key]] : [])));
}
