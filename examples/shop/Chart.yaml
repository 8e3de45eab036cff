apiVersion: v2
name: shop
description: A small shop to try Landfall on.
version: 1.0.0
