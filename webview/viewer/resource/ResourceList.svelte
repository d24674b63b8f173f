<!-- @component Resources under a caption, each a line that opens it. -->
<script lang="ts" generics="Row extends { resource: Summary }">
  import type { Snippet } from 'svelte';
  import type { Summary } from '../../../src/engine/record/resource';
  import Icon from '../../ui/Icon.svelte';
  import { store } from '../store.svelte';

  let { title, rows, line }: { title: string; rows: readonly Row[]; line: Snippet<[Row]> } =
    $props();
</script>

{#if rows.length > 0}
  <section>
    <h2 class="caption">{title}</h2>
    {#each rows as row (row.resource.ref)}
      <button
        class="inline hoverable"
        onclick={() => store.command('open', { ref: row.resource.ref })}
      >
        <Icon name={store.typeNamed(row.resource.type)?.icon ?? 'note'} />
        {@render line(row)}
      </button>
    {/each}
  </section>
{/if}

<style>
  h2 {
    margin-bottom: 4px;
  }
  button {
    gap: 8px;
    width: 100%;
    padding: 3px 4px;
    font-size: 13px;
    white-space: nowrap;
  }
</style>
