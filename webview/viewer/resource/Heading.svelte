<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import { isOpen, textField } from '../../../src/engine/record/resource';
  import { ago } from '../../ui/clock.svelte';
  import Button from '../../ui/Button.svelte';
  import Icon from '../../ui/Icon.svelte';
  import State from '../State.svelte';
  import { store, type ShownType } from '../store.svelte';
  import { capitalized, shown } from '../words';
  import Actions from './Actions.svelte';

  interface Props {
    detail: Detail;
    type: ShownType;
    /** It is shown as it last was, before its file broke or vanished. */
    stale: boolean;
    close?: () => void;
  }

  let { detail, type, stale, close }: Props = $props();

  const { resource, standing } = $derived(detail);
  const acting = $derived(store.writable && !stale);
  const facts = $derived(
    [
      ...Object.entries(resource.data).map(([name, value]) => {
        const own = Object.hasOwn(type.fields, name) ? type.fields[name] : undefined;
        const isInner = name === 'context' && own?.managed;
        return [name, isInner ? '' : shown(value, own ?? { kind: 'text' })] as const;
      }),
      ['outcome', resource.outcome ?? ''] as const,
    ].filter(([name, text]) => text !== '' && text !== standing.state && !asButtons(name)),
  );

  function asButtons(field: string): boolean {
    return field === 'options' && !!type.fields.options?.flag && acting && isOpen(resource);
  }

  function showFile(path: string): void {
    const line = Number.parseInt(textField(resource, 'lines') ?? '') || undefined;
    void store.ask({ ask: 'file', path, line });
  }
</script>

<header>
  <p class="line">
    <Icon name={type.icon} />
    <span class="label">{type.title} {resource.n}</span>
    <State {standing} />
    <span class="note muted clipped">
      {[standing.why, standing.seat, ago(resource.updated)].filter(Boolean).join(' · ')}
    </span>
    <Button
      icon="edit"
      label="Edit Text"
      onclick={() => store.command('edit', { ref: resource.ref })}
    />
    {#if close}<Button icon="close" label="Close" onclick={close} />{/if}
  </p>
  <h1>{resource.title}</h1>
  {#if resource.abstract}<p class="muted">{resource.abstract}</p>{/if}
  {#if facts.length > 0}
    <dl>
      {#each facts as [name, text] (name)}
        <div>
          <dt class="muted">{capitalized(name)}</dt>
          <dd>
            {#if name === 'file'}<button onclick={() => showFile(text)}>
                {text}
              </button>{:else}{text}{/if}
          </dd>
        </div>
      {/each}
    </dl>
  {/if}
  {#if acting}<Actions row={detail} {type} />{/if}
</header>

<style>
  header {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    padding-bottom: 16px;
    border-bottom: 1px solid var(--line);
  }
  .line {
    display: flex;
    gap: 8px;
    align-items: center;
    font-size: 13px;
  }
  .label {
    white-space: nowrap;
  }
  .note {
    flex: 1;
  }
  h1 {
    font-size: 1.6em;
    font-weight: 600;
    line-height: 1.25;
    overflow-wrap: anywhere;
  }
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 2px 20px;
    margin-bottom: 4px;
    font-size: 13px;
  }
  dl div {
    display: flex;
    gap: 6px;
  }
  dd {
    font-weight: 600;
    overflow-wrap: anywhere;
  }
  dd button {
    color: var(--vscode-textLink-foreground);
    text-decoration: underline;
  }
</style>
