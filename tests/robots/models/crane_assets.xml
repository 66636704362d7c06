<mujoco>
  <asset>
    <mesh name="wedge" file="wedge.obj" scale="1 2 1"/>
    <mesh name="spike" vertex="0 -1 -1  0 1 -1  0 0 1  5 0 0" scale="0.02 0.02 0.02"/>
  </asset>
</mujoco>
