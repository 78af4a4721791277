// The page on disk carries its own data.

const saved = JSON.parse(byId("data").textContent);
showPosts(postsIn(saved), saved.notes);
followAddress();
