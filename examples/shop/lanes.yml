# What each kind of change runs. After a deliberate change of the wiring: bazel run //:lanes_test.update
cases:
  - name: A change of the product runs its scenarios
    paths: [shop/cart.py]
    jobs: [changes, scenarios, gate]

  - name: A document runs only its own check
    paths: [README.md]
    jobs: [changes, docs, gate]

  - name: Source that no filter covers runs everything
    event: push
    paths: [till/pay.py]
    jobs: [changes, scenarios, docs, gate]
