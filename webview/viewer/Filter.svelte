<!-- @component A page's filter, which the editor remembers after the page has closed. -->
<script lang="ts">
  import TextField from '../ui/TextField.svelte';
  import { store } from './store.svelte';

  let { value = $bindable() }: { value: string } = $props();

  function keep(text: string): void {
    value = text;
    store.tell({ ask: 'filter', text: text.slice(0, 1000) });
  }
</script>

<TextField label="Filter" hint="Filter: label:bug plan:1 is:ready" bind:value={() => value, keep} />
