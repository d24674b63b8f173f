<!-- @component Stands wherever a to-do shows as done, and warns of criteria that were not ticked. -->
<script lang="ts">
  import type { Summary } from '../../src/engine/record/resource';
  import Icon from '../ui/Icon.svelte';
  import { store } from './store.svelte';

  let { of }: { of: Summary } = $props();

  const ref = $derived(of.type === 'todo' && of.completed !== null ? of.ref : null);
  const unticked = $derived(store.unticked.get(ref ?? '') ?? []);
  $effect(() => (ref === null ? undefined : store.keepInView(ref)));
</script>

{#if unticked.length > 0}
  <span class="caution small-icons" title={unticked.join('\n')}>
    <Icon name="warning" />
    {unticked.length} unticked
  </span>
{/if}

<style>
  span {
    font-size: 11px;
    white-space: nowrap;
  }
</style>
