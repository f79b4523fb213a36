// Steps through a list, a few items at a time, so that the document stays small.

class Pager {
  constructor(nav, size, show) {
    Object.assign(this, { nav, size, show });
    this.input = nav.querySelector("input");
    this.previous = nav.querySelector(".previous");
    this.next = nav.querySelector(".next");
    this.previous.addEventListener("click", () => this.turnTo(this.page - 1));
    this.next.addEventListener("click", () => this.turnTo(this.page + 1));
    this.input.addEventListener("change", () => {
      this.turnTo(Math.trunc(this.input.valueAsNumber) || 1);
    });
  }

  fill(items, page = 1) {
    this.items = items;
    this.pages = Math.max(1, Math.ceil(items.length / this.size));
    this.nav.hidden = this.pages === 1;
    this.nav.querySelector(".total").textContent = `of ${grouped(this.pages)}`;
    this.input.max = this.pages;
    this.turnTo(page);
  }

  turnTo(page) {
    this.page = Math.min(Math.max(page, 1), this.pages);
    this.input.value = this.page;
    // A button that is really disabled would drop the keyboard's focus.
    this.previous.setAttribute("aria-disabled", this.page === 1);
    this.next.setAttribute("aria-disabled", this.page === this.pages);
    this.show(this.items.slice((this.page - 1) * this.size, this.page * this.size));
  }
}
