template: event
caption: An evening of type, ink and paper. Entry is free.
frame: {state: FREE ENTRY, badge: WORKSHOP, phone: 555-0100, handle: "@example", site: example.com}
slides:
  - title: An evening of *type,* ink and paper
    text: Set a line by hand, and take the print home.
    when: Thursday 18 March, 6:30 pm
    where: The Print Room, 12 Mill Lane
    action: Reserve a seat
    alt: "A ticket to a free print workshop: Thursday 18 March at 6:30 pm, The Print Room, 12 Mill Lane."
