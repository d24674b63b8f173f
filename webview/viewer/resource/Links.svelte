<script lang="ts">
  import type { PageRow } from '../../../src/engine/overview/page-data';
  import { nameOf } from '../../../src/engine/overview/labels';
  import Icon from '../../ui/Icon.svelte';
  import State from '../State.svelte';
  import { store } from '../store.svelte';
  import Unticked from '../Unticked.svelte';

  let { title, rows }: { title: string; rows: readonly PageRow[] } = $props();
</script>

{#if rows.length > 0}
  <section>
    <h2 class="caption">{title}</h2>
    {#each rows as { resource, state } (resource.ref)}
      <button onclick={() => store.command('open', { ref: resource.ref })}>
        <Icon name={store.typeNamed(resource.type)?.icon ?? 'note'} />
        <span class="muted label">{nameOf(resource)}</span>
        <span class="clipped title">{resource.title}</span>
        <Unticked of={resource} />
        <State {state} />
      </button>
    {/each}
  </section>
{/if}

<style>
  h2 {
    margin-bottom: 4px;
  }
  button {
    display: flex;
    gap: 8px;
    align-items: center;
    width: 100%;
    padding: 3px 4px;
    font-size: 13px;
  }
  button:hover {
    background: var(--vscode-list-hoverBackground);
  }
  .label {
    white-space: nowrap;
  }
  .title {
    flex: 1;
  }
</style>
